/*
 * A trace records which fields of the resource a value was made from, so that a finding can name
 * them. Joining two traces takes constant time.
 */
#ifndef SPECDRIFT_TRACE_H
#define SPECDRIFT_TRACE_H

#include "base/json.h"
#include "base/path.h"

/* A tree of the paths that a spec calls sensitive. */
typedef struct Sensitive {
    const char *step; /* NULL matches any key or item. */
    /* A sensitive path ends at this step. */
    bool ends;
    struct Sensitive *children;
    size_t child_count;
} Sensitive;

typedef enum {
    TRACE_FIELD,
    TRACE_JOIN,
    TRACE_SWITCH,
    TRACE_OMITTED,
    TRACE_UNKNOWN,
    TRACE_OUTSIDE
} TraceKind;

/* What a value can vary with. The resource's name and namespace never change, so they have no bit.
 */
enum {
    ORIGIN_SET_FIELD = 1 << 0, /* A field that the resource sets, or a value that the user gave. */
    ORIGIN_UNSET_FIELD = 1 << 1,
    ORIGIN_CLUSTER = 1 << 2, /* The resource's status, or another object. */
    ORIGIN_RELEASE = 1 << 3,
};

/* NULL is the empty trace. */
typedef struct Trace {
    TraceKind kind;
    bool secret;
    bool has_field;
    bool guesses_release;   /* It depends on the release, and that is only a guess. */
    uint8_t origins;        /* Of the value. */
    uint8_t switch_origins; /* Of the conditions that decide whether it is there at all. */
    /* For a field, its parent. For a join, the first of two traces. For a switch, its condition. */
    const struct Trace *left;
    const struct Trace *right;
    /* A field's key, or NULL for an item of a list. For an omitted item, its text if it has any. */
    const char *key;
    size_t index;
    const Sensitive *sensitive;
    const char *unknown_reason; /* Why the value, or something that it was made from, is unknown. */
} Trace;

/* The traces of what does not come from the resource. */
extern const Trace trace_of_user, trace_of_cluster, trace_of_release, trace_of_guessed_release;

static inline bool trace_has_field(const Trace *trace)
{
    return trace && trace->has_field;
}

void sensitive_add(Pool *pool, Sensitive *root, Path path);

const Trace *trace_root(Pool *pool, const Sensitive *sensitive);
/*
 * The trace of the parent's field `key`, or of its item `index` if `key` is NULL. `value` is what
 * the resource has there, if anything. Returns NULL if the parent is NULL.
 */
const Trace *trace_child(Pool *pool, const Trace *parent, const char *key, size_t index,
                         const json_t *value);
/* The trace of a condition, for something that it turns on or off without deciding its content. */
const Trace *trace_switch(Pool *pool, const Trace *condition);
/* The same conditions, for a part in which the entries that they choose between differ. */
const Trace *trace_as_choice(Pool *pool, const Trace *switches);
/* A trace that names these fields as a likely cause, without counting as a request of theirs. */
const Trace *trace_as_hint(Pool *pool, const Trace *fields);
/* The trace that stays in a list when one of its items is switched off or null. */
const Trace *trace_omitted(Pool *pool, const Trace *item, const char *text);
const Trace *trace_unknown(Pool *pool, const char *reason);
const Trace *trace_join(Pool *pool, const Trace *a, const Trace *b);

const char *trace_path(Pool *pool, const Trace *field);
const char *trace_pointer(Pool *pool, const Trace *field);
/* The first field of a trace, or NULL. */
const Trace *trace_first_field(const Trace *trace);
/* The paths of a trace's fields, each once. spec.a is left out if spec.a.b is there too. */
json_t *trace_paths(Pool *pool, const Trace *trace);

#endif
