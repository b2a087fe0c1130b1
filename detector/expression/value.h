/* What expressions give and desired objects are made of: JSON that knows where it came from. */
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
    VALUE_PATTERN, /* Text with holes: its items are text, any and unknown. */
    VALUE_ANY,     /* This and the next may have one item: what to write where a value is needed. */
    VALUE_UNKNOWN,
    VALUE_ERROR, /* A value, since `false && error` is false. */
} ValueKind;

enum {
    MARK_COPIED = 1 << 0,    /* The resource may supply names here, at any depth. */
    MARK_OPEN = 1 << 1,      /* It may supply the names of this list's or map's own entries. */
    MARK_ABSENT = 1 << 2,    /* Under a false $if. The content only identifies it. */
    MARK_UNDECIDED = 1 << 3, /* Under an $if that is unknown. */
    MARK_ORDERED = 1 << 4,
    MARK_JSON = 1 << 5,    /* Text to compare as JSON. */
    MARK_PARTIAL = 1 << 6, /* Only a way to what a comparator expects further down. */
};

typedef struct Value {
    uint8_t kind;
    uint8_t marks;
    uint8_t depth;   /* How many lists and maps nest here. */
    uint32_t count;  /* Bytes, items or members. */
    uint32_t weight; /* The values below it. Parts are shared, so this can dwarf its memory. */
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text; /* Ends with a NUL, and may hold others. */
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
/* These borrow the text. */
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

/* Borrows the strings of `json`. With a `source`, the result is that field of the resource. */
Value value_from_json(Pool *pool, const json_t *json, const Trace *source);
/* A Kubernetes object, without the bulk of its managedFields. */
Value value_from_object(Pool *pool, const json_t *object, const Trace *source);
/* Null, a boolean, a number or text, as JSON; NULL for the rest. */
json_t *value_scalar_json(Pool *pool, Value value);

const Value *value_member(Value map, const char *key);
/* A copy of a map, or of null, with one member set. */
Value value_with(Pool *pool, Value map, const char *key, Value value);
/* Nil-safe: a field of null is null. */
Value value_select(Pool *pool, Value from, const char *key);
/* A number or boolean as text; anything else as it is. */
Value value_as_text(Pool *pool, Value value);
bool value_equal(Value a, Value b);
const char *value_kind_name(Value value);

const Trace *value_trace(Pool *pool, Value value);
const Trace *value_deep_trace(Pool *pool, Value value);
Value value_because(Pool *pool, Value value, const Trace *because);
/* `result`, traced to what `input` came from. */
Value value_made_from(Pool *pool, Value result, Value input);
/* The first error at any depth, else the first thing that is not known; NULL if there is none. */
const Value *value_obstacle(const Value *value);
const char *value_doubt(Value value);

static inline bool is_number(Value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_REAL;
}

static inline double number_of(Value value)
{
    return value.kind == VALUE_INT ? (double)value.integer : value.real;
}

/* kubectl sends 3.0 as 3. */
static inline bool is_whole_real(double real)
{
    return real > -1e15 && real < 1e15 && real == (double)(int64_t)real;
}

/* Whether it is neither a hole nor an error. */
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
