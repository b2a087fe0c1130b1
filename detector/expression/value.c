/* Builds, converts and compares values. */
#include "expression/value.h"

#include <inttypes.h>

enum { MAX_WEIGHT = 500000 };

Value value_bool(bool boolean)
{
    return (Value){.kind = VALUE_BOOL, .boolean = boolean};
}

Value value_int(int64_t integer)
{
    return (Value){.kind = VALUE_INT, .integer = integer};
}

Value value_real(double real)
{
    return (Value){.kind = VALUE_REAL, .real = real};
}

Value value_text(const char *text)
{
    return (Value){.kind = VALUE_TEXT, .count = (uint32_t)strlen(text), .text = text};
}

Value value_built(const Text *text)
{
    return (Value){.kind = VALUE_TEXT, .count = (uint32_t)text->length, .text = text_string(text)};
}

Value value_unknown(Pool *pool, const char *reason)
{
    return (Value){.kind = VALUE_UNKNOWN, .because = trace_unknown(pool, reason)};
}

Value value_error(Pool *pool, Value culprit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Value error = value_text(format_list(pool, format, arguments));
    va_end(arguments);
    error.kind = VALUE_ERROR;
    error.source = culprit.source ? culprit.source : trace_first_field(culprit.because);
    return error;
}

Value value_wrong_type(Pool *pool, Value culprit, const char *expected)
{
    return value_error(pool, culprit, "expected %s, found %s", expected, value_kind_name(culprit));
}

void value_raise(Pool *pool, Value error)
{
    if (!error.source)
        pool_fail(pool, "%s", error.text);
    pool_fail_at(pool, trace_pointer(pool, error.source), -1, "%s: %s",
                 trace_path(pool, error.source), error.text);
}

typedef struct {
    uint32_t weight;
    unsigned depth;
} Size;

static inline void add_size(Pool *pool, Size *outer, const Value *inner)
{
    if (inner->depth >= MAX_NESTING)
        pool_fail(pool, "a value is nested more than %d levels deep", MAX_NESTING);
    outer->weight += inner->weight + 1;
    if (outer->weight > MAX_WEIGHT)
        pool_fail(pool, "a value has more parts than the limit of %d", MAX_WEIGHT);
    outer->depth = inner->depth >= outer->depth ? inner->depth + 1U : outer->depth;
}

Value value_list(Pool *pool, const Value *items, size_t count)
{
    Size size = {0};
    for (size_t i = 0; i < count; i++)
        add_size(pool, &size, &items[i]);
    return (Value){VALUE_LIST,      0,           (uint8_t)size.depth,
                   (uint32_t)count, size.weight, .items = items};
}

Value value_map(Pool *pool, const Member *members, size_t count)
{
    Size size = {0};
    for (size_t i = 0; i < count; i++)
        add_size(pool, &size, &members[i].value);
    return (Value){VALUE_MAP,       0,           (uint8_t)size.depth,
                   (uint32_t)count, size.weight, .members = members};
}

void list_add(ListBuilder *list, Value item)
{
    *PUSH(list->pool, list->items, list->count) = item;
}

Value list_finish(ListBuilder *list)
{
    return value_list(list->pool, list->items, list->count);
}

void map_set(MapBuilder *map, const char *key, Value value)
{
    for (size_t i = 0; i < map->count; i++)
        if (same_text(map->members[i].key, key)) {
            map->members[i].value = value;
            return;
        }
    *PUSH(map->pool, map->members, map->count) = (Member){key, value};
}

Value map_finish(MapBuilder *map)
{
    return value_map(map->pool, map->members, map->count);
}

typedef struct {
    Pool *pool;
    const json_t *left_out;
    int depth;
} Conversion;

/* These functions fill in a zeroed value in place, which is much faster than returning a copy. */
static void convert(Conversion *conversion, const json_t *json, const Trace *source, Value *value);

static void convert_items(Conversion *conversion, const json_t *json, const Trace *source,
                          Value *list)
{
    Pool *pool = conversion->pool;
    size_t count = json_array_size(json);
    Value *items = NEW_ARRAY(pool, Value, count);
    for (size_t i = 0; i < count; i++)
        convert(conversion, json_array_get(json, i),
                trace_child(pool, source, NULL, i, json_array_get(json, i)), &items[i]);
    *list = value_list(pool, items, count);
}

static void convert_members(Conversion *conversion, const json_t *json, const Trace *source,
                            Value *map)
{
    Pool *pool = conversion->pool;
    Member *members = NEW_ARRAY(pool, Member, json_object_size(json));
    size_t count = 0;
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, json) {
        if (child == conversion->left_out)
            continue;
        members[count].key = key;
        convert(conversion, child, trace_child(pool, source, key, 0, child),
                &members[count++].value);
    }
    *map = value_map(pool, members, count);
}

static void convert_scalar(const json_t *json, Value *value)
{
    if (json_is_string(json)) {
        value->kind = VALUE_TEXT;
        value->count = (uint32_t)json_string_length(json);
        value->text = json_string_value(json);
    } else if (json_is_integer(json)) {
        value->kind = VALUE_INT;
        value->integer = json_integer_value(json);
    } else if (json_is_real(json)) {
        *value = value_real(json_real_value(json));
    } else if (json_is_boolean(json)) {
        *value = value_bool(json_is_true(json));
    }
}

static void convert(Conversion *conversion, const json_t *json, const Trace *source, Value *value)
{
    if (++conversion->depth > MAX_NESTING)
        pool_fail(conversion->pool, "an object is nested more than %d levels deep", MAX_NESTING);
    if (json_is_object(json))
        convert_members(conversion, json, source, value);
    else if (json_is_array(json))
        convert_items(conversion, json, source, value);
    else
        convert_scalar(json, value);
    conversion->depth--;
    if (source) {
        value->source = source;
        value->marks = MARK_COPIED;
    }
}

Value value_from_json(Pool *pool, const json_t *json, const Trace *source)
{
    Value value = NULL_VALUE;
    convert(&(Conversion){.pool = pool}, json, source, &value);
    return value;
}

Value value_from_object(Pool *pool, const json_t *object, const Trace *source)
{
    Value value = NULL_VALUE;
    convert(&(Conversion){pool, dig(object, "metadata.managedFields")}, object, source, &value);
    return value;
}

json_t *value_scalar_json(Pool *pool, Value value)
{
    switch (value.kind) {
    case VALUE_NULL:
        return json_null();
    case VALUE_BOOL:
        return json_boolean(value.boolean);
    case VALUE_INT:
        return new_integer(pool, value.integer);
    case VALUE_REAL:
        if (!__builtin_isfinite(value.real))
            value_raise(pool, value_error(pool, value, "the number is not finite"));
        return pool_keep(pool, json_real(value.real));
    case VALUE_TEXT:
        return new_bytes(pool, value.text, value.count);
    default:
        return NULL;
    }
}

const Value *value_member(Value map, const char *key)
{
    for (size_t i = 0; map.kind == VALUE_MAP && i < map.count; i++)
        if (same_text(map.members[i].key, key))
            return &map.members[i].value;
    return NULL;
}

Value value_with(Pool *pool, Value map, const char *key, Value value)
{
    MapBuilder copy = {.pool = pool};
    for (size_t i = 0; map.kind == VALUE_MAP && i < map.count; i++)
        *PUSH(pool, copy.members, copy.count) = map.members[i];
    map_set(&copy, key, value);
    Value result = map_finish(&copy);
    result.marks = map.marks;
    result.source = map.source;
    result.because = map.because;
    return result;
}

Value value_select(Pool *pool, Value from, const char *key)
{
    if (from.kind == VALUE_ERROR)
        return from;
    if (!is_settled(from))
        return (Value){.kind = from.kind == VALUE_ANY ? VALUE_ANY : VALUE_UNKNOWN,
                       .because = from.because};
    if (from.kind != VALUE_MAP && from.kind != VALUE_NULL)
        return value_wrong_type(pool, from, "a map");
    const Value *member = from.marks & MARK_ABSENT ? NULL : value_member(from, key);
    Value field =
        member ? *member : (Value){.source = trace_child(pool, from.source, key, 0, NULL)};
    field.marks |= from.marks & MARK_COPIED;
    return value_because(pool, field, from.because);
}

Value value_as_text(Pool *pool, Value value)
{
    Text text = {.pool = pool};
    if (value.kind == VALUE_INT)
        text_add_format(&text, "%" PRId64, value.integer);
    else if (value.kind == VALUE_REAL)
        text_add_real(&text, value.real, 6);
    else if (value.kind == VALUE_BOOL)
        text_add(&text, value.boolean ? "true" : "false");
    else
        return value;
    value.kind = VALUE_TEXT;
    value.count = (uint32_t)text.length;
    value.text = text_string(&text);
    return value;
}

static bool children_equal(Value a, Value b)
{
    for (size_t i = 0; i < a.count; i++) {
        const Value *mine = a.kind == VALUE_MAP ? &a.members[i].value : &a.items[i];
        const Value *theirs = a.kind == VALUE_MAP ? value_member(b, a.members[i].key) : &b.items[i];
        if (!theirs || !value_equal(*mine, *theirs))
            return false;
    }
    return true;
}

bool value_equal(Value a, Value b)
{
    if (is_unset(a) || is_unset(b))
        return is_unset(a) && is_unset(b);
    if (a.kind == VALUE_INT && b.kind == VALUE_INT)
        return a.integer == b.integer;
    if (is_number(a) && is_number(b))
        return number_of(a) == number_of(b);
    if (a.kind != b.kind || a.count != b.count)
        return false;
    if (a.kind == VALUE_BOOL)
        return a.boolean == b.boolean;
    if (a.kind == VALUE_TEXT)
        return memcmp(a.text, b.text, a.count) == 0;
    return (a.kind == VALUE_LIST || a.kind == VALUE_MAP) && children_equal(a, b);
}

const char *value_kind_name(Value value)
{
    static const char *const names[] = {
        "null",  "a boolean", "an integer", "a number",   "a string", "a list",
        "a map", "a string",  "any value",  "an unknown", "an error",
    };
    return names[value.kind];
}

const Trace *value_trace(Pool *pool, Value value)
{
    return trace_join(pool, value.source, value.because);
}

static const Value *child_at(const Value *value, size_t index)
{
    if (index >= value->count)
        return NULL;
    if (value->kind == VALUE_MAP)
        return &value->members[index].value;
    return value->kind == VALUE_LIST || value->kind == VALUE_PATTERN ? &value->items[index] : NULL;
}

const Trace *value_deep_trace(Pool *pool, Value value)
{
    const Trace *trace = value_trace(pool, value);
    const Value *child;
    for (size_t i = 0; !value.source && (child = child_at(&value, i)); i++)
        trace = trace_join(pool, trace, value_deep_trace(pool, *child));
    return trace;
}

const Trace *value_unknown_trace(Pool *pool, Value value)
{
    if (value.marks & MARK_ABSENT)
        return NULL;
    if (value.kind == VALUE_UNKNOWN || (value.marks & MARK_UNDECIDED))
        return value_deep_trace(pool, value);
    const Trace *trace = NULL;
    const Value *child;
    for (size_t i = 0; !value.source && (child = child_at(&value, i)); i++)
        trace = trace_join(pool, trace, value_unknown_trace(pool, *child));
    return trace;
}

Value value_because(Pool *pool, Value value, const Trace *because)
{
    value.because = trace_join(pool, value.because, because);
    return value;
}

Value value_made_from(Pool *pool, Value result, Value input)
{
    return value_because(pool, result, value_trace(pool, input));
}

const Value *value_obstacle(const Value *value)
{
    if (value->marks & MARK_ABSENT)
        return NULL;
    if (!is_settled(*value))
        return value;
    const Value *first = NULL;
    const Value *child;
    for (size_t i = 0; !value->source && (child = child_at(value, i)); i++) {
        const Value *unresolved = value_obstacle(child);
        if (unresolved && unresolved->kind == VALUE_ERROR)
            return unresolved;
        first = first ? first : unresolved;
    }
    return first;
}

const char *why_unknown(Value value)
{
    bool has_reason = value.because && value.because->unknown_reason;
    return has_reason ? value.because->unknown_reason : "the spec does not say what belongs here";
}
