/* Declares the catalog: the specs in use, and the settings that apply to every check. */
#ifndef ADAPTERS_CATALOG_H
#define ADAPTERS_CATALOG_H

#include "specdrift.h"
#include "store/store.h"
#include "support/table.h"

typedef struct {
    specdrift_spec *spec;
    const json_t *document;
    const char *name;
    const char *group;
    const char *kind;
    /* The namespace of the derived objects if the resource is cluster-scoped; otherwise "". */
    const char *objects_in;
    char *api_version; /* The group with the first version that the spec lists. */
    bool built_in;
    json_t *params;
    /* What stands for a spec, by resource; see catalog/recordings.h. `spec` may then be NULL. */
    Table recorded;
} Operator;

typedef struct {
    Operator *operators;
    size_t count;
    json_t *rules;                 /* All rules files merged, or NULL if none was given. */
    json_t *waiver_origins;        /* The "file" of each of their waivers, and its "index" there. */
    json_t *crds;                  /* Those of --crd, or NULL. */
    specdrift_rules *loaded_rules; /* The same, indexed once for all checks. */
    bool audits;                   /* As the library's option. */
    bool strict;
    bool keep_overrides;
    bool allow_data_loss;
    const char *manager;
    bool show_secrets;
    bool hide_values;
} Catalog;

/* The operator that a spec's document describes. It takes the spec, or else the document. */
Operator operator_of(specdrift_spec *spec, const json_t *document, bool built_in);

bool catalog_add_built_in(Catalog *catalog, Failure *failure);
/* Add a spec from a file. It replaces a built-in spec that has the same name or kind. */
bool catalog_add_file(Catalog *catalog, const char *path, Failure *failure);
/* Apply one --set value, which has the form SPEC.PARAM=VALUE. */
bool catalog_set_param(Catalog *catalog, const char *assignment, Failure *failure);
bool catalog_add_rules(Catalog *catalog, const char *path, Failure *failure);
/* Add the CRDs in a file or a folder, which may hold other objects too. */
bool catalog_add_crds(Catalog *catalog, const char *path, Failure *failure);
void catalog_free(Catalog *catalog);

const Operator *catalog_find(const Catalog *catalog, const char *api_version, const char *kind);
const Operator *catalog_named(const Catalog *catalog, const char *name);
/* A new array with the "apiVersion", "kind" and "plural" of each operator's resource. */
json_t *catalog_kinds(const Catalog *catalog);
/* Report that no spec has this name, and suggest the nearest one. Returns false. */
bool failed_on_spec_name(Failure *failure, const Catalog *catalog, const char *name);
/* The library options for an operator. With a NULL operator they have no params. */
specdrift_options catalog_options(const Catalog *catalog, const Operator *operator_);

/* Load a spec without adding it to a catalog. Returns NULL on failure. */
specdrift_spec *spec_load_file(const char *path, Failure *failure);
/*
 * Describe a library error as "FILE:LINE:COLUMN: cause". `start` is where the document at fault
 * begins in the file. Returns false.
 */
bool failed_in_file(Failure *failure, const char *path, Position start,
                    const specdrift_error *error);
/* With --hide-values, reword a library error about an object so that it gives only the place. */
void catalog_hide_cause(const Catalog *catalog, specdrift_error *error);
/*
 * Whether a library error is about a live object. If so, `index` gets that object's place among
 * those passed to the library. `index` may be NULL.
 */
bool is_live_object_error(const specdrift_error *error, size_t *index);
/* Whether an apiVersion belongs to an API group. The core group is "". */
bool is_in_group(const char *api_version, const char *group);
/* The CRD of an object's kind in an array, or NULL. */
const json_t *crd_for(const json_t *crds, const json_t *object);

#endif
