/* The specs in use, with the settings that apply to every check. */
#ifndef ADAPTERS_CATALOG_H
#define ADAPTERS_CATALOG_H

#include "specdrift.h"
#include "store/store.h"

typedef struct {
    specdrift_spec *spec;
    const json_t *document;
    const char *name;
    const char *group;
    const char *kind;
    const char *objects_in; /* "" unless its resource is cluster-scoped. */
    char *api_version;      /* Of its first version. */
    bool built_in;
    json_t *params;
} Operator;

typedef struct {
    Operator *operators;
    size_t count;
    json_t *rules; /* All the rules files as one; NULL if there is none. */
    bool strict;
    const char *manager;
    bool show_secrets;
} Catalog;

bool catalog_add_built_in(Catalog *catalog, Failure *failure);
/* It replaces a built-in spec of the same name or for the same kind. */
bool catalog_add_file(Catalog *catalog, const char *path, Failure *failure);
/* SPEC.PARAM=VALUE */
bool catalog_set_param(Catalog *catalog, const char *assignment, Failure *failure);
bool catalog_add_rules(Catalog *catalog, const char *path, Failure *failure);
void catalog_free(Catalog *catalog);

const Operator *catalog_find(const Catalog *catalog, const char *api_version, const char *kind);
const Operator *catalog_named(const Catalog *catalog, const char *name);
/* Says that no spec has this name, and which is nearest. Returns false. */
bool failed_on_spec_name(Failure *failure, const Catalog *catalog, const char *name);
/* `operator` may be NULL. */
specdrift_options catalog_options(const Catalog *catalog, const Operator *operator_);

/* NULL on failure. */
specdrift_spec *spec_load_file(const char *path, Failure *failure);
/* "FILE:LINE:COLUMN: cause", for a fault that the library found in what starts at `start`. */
bool failed_in_file(Failure *failure, const char *path, Position start,
                    const specdrift_error *error);
/* Whether a library error is about a live object. If so, `index` gets that object's place among
 * those passed to the library. `index` may be NULL. */
bool is_live_object_error(const specdrift_error *error, size_t *index);
/* Whether an apiVersion is of a group; "" is the core group. */
bool is_in_group(const char *api_version, const char *group);

#endif
