/* A spec after it has been compiled. docs/specs.md describes the file that it comes from. */
#ifndef SPECDRIFT_SPEC_H
#define SPECDRIFT_SPEC_H

#include "derive/template.h"

/*
 * One entry in a list of the spec. Entries of skip, refuse and releases use `condition` and `text`.
 * Entries of sensitive use `field`, `pointer` and `path`. Entries of ignored and unchecked may use
 * the first five.
 */
typedef struct {
    const Expr *condition; /* The entry's `if`. NULL means that it always applies. */
    const char *text;      /* The reason, or the release's name. */
    const char *field;     /* The field's path, as the spec writes it. */
    /* Where that path stands in the spec, as a JSON Pointer. */
    const char *pointer;
    Path path;
    const json_t *versions;         /* Of a release: the prefixes of its version texts, or NULL. */
    struct IntendedPlace *intended; /* Of an ignored field: where the resource means it to land. */
    size_t intended_count;
} Clause;

typedef struct IntendedPlace {
    const char *kind;
    Path path;
} IntendedPlace;

typedef struct {
    Clause *items;
    size_t count;
} Clauses;

/* Which object is meant by a derived object or an input. Its name may be a template. */
typedef struct {
    const char *api_version;
    const char *kind;
    const Template *name;      /* NULL for an input that is all objects of its kind. */
    const Template *namespace; /* NULL for the resource's own. */
    bool cluster_scoped;
    bool metadata_only;
} Address;

typedef struct {
    Address address;
    const Definition *definition;
} Input;

typedef struct {
    Address address;
    const Expr *condition;
    const Expr *range;
    const Expr *restart_loses_data;
    const Template *data_location;
    const Template *body;
} ObjectTemplate;

/* How to recognise the operator's own Deployment. A spec that does not say has no name or labels.
 */
typedef struct {
    const char *name;
    const json_t *labels;
    const char *image;    /* A pattern for the image of the operator's container, or NULL. */
    const char *watches;  /* The variable that lists the namespaces which it serves, or NULL. */
    const json_t *params; /* Maps a param to the variable that holds it. */
} OperatorDeployment;

/* A condition by which the operator says that it cannot apply the resource. */
typedef struct {
    const char *type;
    const char *status;
    const Expr *test; /* It sees the condition as a local. NULL accepts any. */
} ErrorCondition;

struct specdrift_spec {
    Pool pool;
    const json_t *document;
    const char *name;
    const char *group;
    const char *kind;
    const json_t *versions;
    const char *namespace; /* The namespace that holds a cluster-scoped resource's objects. */
    const json_t *managers;
    const json_t *exhaustive;
    const char *const *params;
    Sensitive sensitive;
    Clauses sensitive_fields, skips, refusals, releases, ignored, unchecked;
    const Expr *owns;
    const Expr *version;
    bool trusts_operator;
    OperatorDeployment operator_deployment;
    bool reads_crd;              /* Whether an expression calls declares(). */
    const char *ready_condition; /* NULL if the spec names none. */
    ErrorCondition *error_conditions;
    size_t error_condition_count;
    Definition *definitions;
    size_t definition_count;
    Input *inputs;
    size_t input_count;
    ObjectTemplate *objects;
    size_t object_count;
};

/* Compiles the spec's inputs, lets and fragments, and returns a scope that has their names. */
Scope spec_define_names(specdrift_spec *spec, Part document);
/* Reads apiVersion and kind from `object`, and name and namespace from `naming`. */
Address spec_read_address(const Scope *scope, Part object, Part naming);

/* The built-in specs, which the build generates from specs/. The table ends with an empty row. */
typedef struct {
    const char *name;
    const unsigned char *json;
    size_t length;
} BuiltinSpec;
extern const BuiltinSpec builtin_specs[];

#endif
