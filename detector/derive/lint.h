/*
 * The linter follows a spec's expressions without running them, to see which fields they can read.
 */
#ifndef SPECDRIFT_LINT_H
#define SPECDRIFT_LINT_H

#include "derive/spec.h"

/* A field of the resource. */
typedef struct {
    const char *path;     /* [*] stands for any item or key. */
    const json_t *schema; /* NULL if there is no CRD, or it does not describe the field. */
    const Expr *read_at;  /* The expression that names it, if one does. */
    bool has_fallback;    /* It has passed through first(), with an argument after it. */
} SchemaField;

/* The fields that an expression may evaluate to: `c ? spec.a : spec.b` gives spec.a and spec.b. */
typedef struct {
    SchemaField *fields;
    size_t count;
    bool is_list; /* The value is a list that map() built, and the fields are its items. */
    bool nullable;
    /* If the value is sure to be one of some literals in the spec, these are they. */
    Value *literals;
    size_t literal_count;
} FieldSet;

typedef struct {
    Pool *pool;
    const specdrift_spec *spec;
    const json_t *schema; /* Of the whole resource. */
    json_t *problems;
    /*
     * Its keys are the paths that the spec reads. A value is true if everything below the path is
     * read too.
     */
    json_t *read;
    long steps;
} Lint;

void lint_report(Lint *lint, const char *severity, const char *pointer, int offset,
                 const char *message);
/*
 * Goes from a field to its child `key`, and reports an error if the CRD has no such child. A NULL
 * key stands for any item or key.
 */
SchemaField lint_step(Lint *lint, SchemaField from, const char *key, const char *pointer,
                      int offset);
/* Warns if first() falls back to something other than the CRD's default for these fields. */
void lint_check_fallback(Lint *lint, FieldSet fields, FieldSet fallback);
/*
 * Warns of each field that is used without the CRD's default. If it is only compared, that matters
 * only when `compared_with` may be the default.
 */
void lint_require_fallback(Lint *lint, FieldSet fields, const FieldSet *compared_with);
/* Follows every expression that the spec can evaluate, and records what it reads. */
void lint_follow_spec(Lint *lint);

#endif
