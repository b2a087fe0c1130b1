/* Following a spec's expressions without running them, to see which fields they can read. */
#ifndef SPECDRIFT_LINT_H
#define SPECDRIFT_LINT_H

#include "derive/spec.h"

/* A field of the resource. */
typedef struct {
    const char *path;     /* With [*] for any item or key. */
    const json_t *schema; /* NULL where the CRD does not say, or there is none. */
} Reach;

/* The fields that a value may be. */
typedef struct {
    Reach *fields;
    size_t count;
    bool is_list; /* It is a list of the spec's own making, and these are its items. */
    bool nullable;
} Reaches;

typedef struct {
    Pool *pool;
    const specdrift_spec *spec;
    const json_t *schema; /* Of the whole resource. */
    json_t *problems;
    json_t *read; /* The paths that are read, as keys: true if with all below them. */
    long steps;
} Lint;

void lint_report(Lint *lint, const char *severity, const char *pointer, int offset,
                 const char *message);
/* One step down, with an error if the CRD lacks it. A NULL key is any item or key. */
Reach lint_step(Lint *lint, Reach from, const char *key, const char *pointer, int offset);
/* Visit all that the spec can evaluate. */
void lint_follow_spec(Lint *lint);

#endif
