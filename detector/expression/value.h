/*
 * A value is like JSON, but may be partly unknown, and remembers which fields of the resource it
 * came from. Expressions evaluate to values, and desired objects are made of them.
 */
#ifndef SPECDRIFT_VALUE_H
#define SPECDRIFT_VALUE_H

#include "expression/trace.h"

typedef enum {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_MAP,
    VALUE_PATTERN, /* Text that is known only in part. Its items are text, any and unknown. */
    /*
     * ANY accepts every live value, and UNKNOWN cannot be checked. Each may have one item: a
     * stand-in to write where a concrete value is needed.
     */
    VALUE_ANY,
    VALUE_UNKNOWN,
    VALUE_ERROR, /* An error is a value, because `false && error` must still be false. */
} ValueKind;

enum {
    /*
     * It is, or could be, copied from the resource, which may thus choose names at any depth in it.
     */
    MARK_COPIED = 1 << 0,
    /*
     * The resource may choose the names of this list's or map's own entries, but not deeper ones.
     */
    MARK_OPEN = 1 << 1,
    /* It is under a false $if, so it must not exist. Its content only serves to identify it. */
    MARK_ABSENT = 1 << 2,
    MARK_UNDECIDED = 1 << 3, /* It is under an $if whose condition is unknown. */
    MARK_ORDERED = 1 << 4,
    MARK_JSON = 1 << 5, /* Text to compare as JSON. */
    /* It exists only to hold something deeper down that a comparator expects. */
    MARK_PARTIAL = 1 << 6,
};

typedef struct Value {
    uint8_t kind;
    uint8_t marks;
    uint8_t depth;  /* How many lists and maps nest here. */
    uint32_t count; /* Bytes, items or members. */
    /*
     * How many values it contains, at any depth. A shared part counts each time, so this can be far
     * more than its memory suggests.
     */
    uint32_t weight;
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text; /* Ends with a NUL, and may also have NULs inside. */
        const struct Value *items;
        const struct Member *members;
    };
    const Trace *source;  /* The field of the resource that this is, if it is one. */
    const Trace *because; /* The fields that chose or made it. */
} Value;

typedef struct Member {
    const char *key;
    Value value;
} Member;

/* Start with {.pool = pool}. */
typedef struct {
    Pool *pool;
    Value *items;
    size_t count;
} ListBuilder;

typedef struct {
    Pool *pool;
    Member *members;
    size_t count;
} MapBuilder;

#define NULL_VALUE ((Value){.kind = VALUE_NULL})

Value value_bool(bool boolean);
Value value_int(int64_t integer);
Value value_real(double real);
/* These two point to the text instead of copying it. */
Value value_text(const char *text);
Value value_built(const Text *text);
Value value_unknown(Pool *pool, const char *reason);
/* An error that blames a field of the resource, if `culprit` comes from one. */
Value value_error(Pool *pool, Value culprit, const char *format, ...) PRINTF_LIKE(3);
Value value_wrong_type(Pool *pool, Value culprit, const char *expected);
_Noreturn void value_raise(Pool *pool, Value error);

Value value_list(Pool *pool, const Value *items, size_t count);
Value value_map(Pool *pool, const Member *members, size_t count);
void list_add(ListBuilder *list, Value item);
Value list_finish(ListBuilder *list);
/* Replaces a member of the same key in place. */
void map_set(MapBuilder *map, const char *key, Value value);
Value map_finish(MapBuilder *map);

/*
 * The result points to the strings of `json`. If `source` is given, the result is traced to that
 * field of the resource.
 */
Value value_from_json(Pool *pool, const json_t *json, const Trace *source);
/* Converts a Kubernetes object, and leaves out its large metadata.managedFields. */
Value value_from_object(Pool *pool, const json_t *object, const Trace *source);
/* Null, a boolean, a number or text, as JSON; NULL for the rest. */
json_t *value_scalar_json(Pool *pool, Value value);

const Value *value_member(Value map, const char *key);
/* A copy of a map, or of null, with one member set. */
Value value_with(Pool *pool, Value map, const char *key, Value value);
/* Selects a field of a map. A missing field is null, and so is any field of null. */
Value value_select(Pool *pool, Value from, const char *key);
/* A number or boolean as text; anything else as it is. */
Value value_as_text(Pool *pool, Value value);
bool value_equal(Value a, Value b);
const char *value_kind_name(Value value);

const Trace *value_trace(Pool *pool, Value value);
const Trace *value_deep_trace(Pool *pool, Value value);
/* The trace of those parts of the value that are unknown or undecided. */
const Trace *value_unknown_trace(Pool *pool, Value value);
Value value_because(Pool *pool, Value value, const Trace *because);
/* Returns `result`, with the fields that `input` came from added to its trace. */
Value value_made_from(Pool *pool, Value result, Value input);
/* The first error at any depth, else the first thing that is not known; NULL if there is none. */
const Value *value_obstacle(const Value *value);
/* Says why the value is unknown, in words for the user. */
const char *why_unknown(Value value);

static inline bool is_number(Value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_REAL;
}

static inline double number_of(Value value)
{
    return value.kind == VALUE_INT ? (double)value.integer : value.real;
}

/* Whether a real has no fraction. It matters because kubectl sends 3.0 as 3. */
static inline bool is_whole_real(double real)
{
    return real > -1e15 && real < 1e15 && real == (double)(int64_t)real;
}

/* Whether the value itself is known: not a pattern, any, unknown, an error or undecided. */
static inline bool is_settled(Value value)
{
    return value.kind < VALUE_PATTERN && !(value.marks & MARK_UNDECIDED);
}

static inline bool is_true(Value value)
{
    return value.kind == VALUE_BOOL && value.boolean;
}

static inline bool is_unset(Value value)
{
    return value.kind == VALUE_NULL || (value.marks & MARK_ABSENT);
}

#endif
