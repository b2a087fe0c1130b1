/* A compiled spec. docs/specs.md describes the file. */
#ifndef SPECDRIFT_SPEC_H
#define SPECDRIFT_SPEC_H

#include "derive/template.h"

/* An entry of skip, refuse, releases, ignored or unchecked. */
typedef struct {
    const Expr *condition; /* NULL always holds. */
    const char *text;      /* The reason, or the release's name. */
    const char *field;     /* Of an ignored field, as written. */
    const char *pointer;
    Path path;
} Clause;

typedef struct {
    Clause *items;
    size_t count;
} Clauses;

/* How to name a derived object or an input. */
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
    const Template *body;
} ObjectTemplate;

struct specdrift_spec {
    Pool pool;
    const json_t *document;
    const char *name;
    const char *group;
    const char *kind;
    const json_t *versions;
    const char *namespace; /* Where the objects of a cluster-scoped resource lie. */
    const json_t *managers;
    const json_t *exhaustive;
    const char *const *params;
    Sensitive sensitive;
    Clauses sensitive_fields, skips, refusals, releases, ignored, unchecked;
    const Expr *owns;
    Definition *definitions;
    size_t definition_count;
    Input *inputs;
    size_t input_count;
    ObjectTemplate *objects;
    size_t object_count;
};

/* Declare and compile the spec's inputs, lets and fragments, and give the scope that has them. */
Scope spec_define_names(specdrift_spec *spec, Part document);
Address spec_read_address(const Scope *scope, Part object, Part naming);

/* Generated from specs/. It ends with an empty row. */
typedef struct {
    const char *name;
    const unsigned char *json;
    size_t length;
} BuiltinSpec;
extern const BuiltinSpec builtin_specs[];

#endif
