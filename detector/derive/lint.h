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
} SchemaField;

/* The fields that an expression may evaluate to: `c ? spec.a : spec.b` gives spec.a and spec.b. */
typedef struct {
    SchemaField *fields;
    size_t count;
    bool is_list; /* The value is a list that map() built, and the fields are its items. */
    bool nullable;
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
/* Follows every expression that the spec can evaluate, and records what it reads. */
void lint_follow_spec(Lint *lint);

#endif
