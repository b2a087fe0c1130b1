/* Checks a desired object against its shape, and normalises it as the server would. */
#include "compare/base64.h"
#include "compare/comparators.h"
#include "compare/desired.h"
#include "compare/equality.h"

#define KIND(kind) (1U << VALUE_##kind)

const char *shape_mismatch(const Shape *shape, int kind)
{
    static const struct {
        unsigned kinds;
        const char *name;
    } accepted[] = {
        [SHAPE_LOOSE] = {~0U, NULL},
        [SHAPE_TEXT] = {KIND(TEXT) | KIND(PATTERN), "a string"},
        [SHAPE_INTEGER] = {KIND(INT), "an integer"},
        [SHAPE_BOOLEAN] = {KIND(BOOL), "a boolean"},
        [SHAPE_QUANTITY] = {KIND(TEXT) | KIND(INT) | KIND(REAL), "a quantity"},
        [SHAPE_STRUCT] = {KIND(MAP), "a map"},
        [SHAPE_MAP] = {KIND(MAP), "a map"},
        [SHAPE_KEYED] = {KIND(LIST), "a list"},
        [SHAPE_LIST] = {KIND(LIST), "a list"},
    };
    return accepted[shape->kind].kinds & (1U << kind) ? NULL : accepted[shape->kind].name;
}

/* The error names the resource's field that the value came from, or else the desired object. */
static _Noreturn void refuse(const Comparison *comparison, const Place *place, Value error)
{
    if (error.source)
        value_raise(comparison->pool, error);
    pool_fail(comparison->pool, "desired %s %s: %s: %s", comparison->identity.kind,
              comparison->identity.name, place_path(comparison->pool, place), error.text);
}

static Value retyped(Value original, Value content)
{
    content.marks = original.marks;
    content.source = original.source;
    content.because = original.because;
    return content;
}

static Value conform_scalar(Comparison *comparison, const Place *place, Value value)
{
    Pool *pool = comparison->pool;
    const Shape *shape = place->shape;
    Quantity quantity;
    /*
     * Scalars in a text field become text. Two cases stay errors, as they are surely mistakes: a
     * number as an image, and a boolean taken from the resource.
     */
    if (shape->kind == SHAPE_TEXT && shape != &image_shape && (is_number(value) || !value.source))
        value = value_as_text(pool, value);
    if (shape->kind == SHAPE_INTEGER && value.kind == VALUE_REAL && is_whole_real(value.real))
        value = retyped(value, value_int((int64_t)value.real));
    const char *expected = shape_mismatch(shape, value.kind);
    if (expected)
        refuse(comparison, place, value_wrong_type(pool, value, expected));
    if (shape->kind == SHAPE_QUANTITY && !quantity_of(pool, value, &quantity))
        refuse(comparison, place,
               value_error(pool, value, "expected a quantity, such as 500m or 2Gi"));
    if (shape == &base64_shape && value.kind == VALUE_TEXT)
        return retyped(value, base64_unwrapped(pool, value));
    if (shape == &image_shape && value.kind == VALUE_TEXT && value.count)
        return retyped(value,
                       value_text(rules_rewrite(pool, &comparison->context->rules, value.text)));
    return value;
}

bool states_member(Value map, const char *key)
{
    const Value *value = value_member(map, key);
    return value && !is_unset(*value) && (value->kind != VALUE_TEXT || value->count);
}

/* Adds what the server would infer, such as type RollingUpdate beside a rollingUpdate. */
static Value add_implied_fields(Pool *pool, const Place *place, Value map)
{
    const Value *found = value_member(map, "value");
    if (place->shape == &env_var_shape && !(map.marks & MARK_PARTIAL) &&
        (!found || found->kind == VALUE_NULL) && !value_member(map, "valueFrom"))
        return value_with(pool, map, "value",
                          value_made_from(pool, value_text(""), found ? *found : NULL_VALUE));
    if (place->shape == &pod_spec_shape && (found = value_member(map, "serviceAccount")) &&
        !states_member(map, "serviceAccountName"))
        return value_with(pool, map, "serviceAccountName", *found);
    if (place->shape->comparator == COMPARE_STRATEGY && states_member(map, "rollingUpdate") &&
        !states_member(map, "type") && !(map.marks & MARK_PARTIAL))
        return value_with(pool, map, "type", value_text("RollingUpdate"));
    if (!place->parent && shape_field(place->shape, "stringData") &&
        (found = value_member(map, "stringData")) && found->kind == VALUE_MAP &&
        !field_of(place->live, "stringData"))
        return fold_string_data(pool, map, *found);
    return map;
}

/* Most values are what their shape asks for, and are kept as they are. */
static bool conforms(const Shape *shape, const Value *value)
{
    bool is_scalar = value->kind >= VALUE_BOOL && value->kind <= VALUE_TEXT;
    return shape->comparator == COMPARE_NONE ||
           (is_scalar && shape->kind != SHAPE_QUANTITY && shape != &image_shape &&
            shape != &base64_shape && !shape_mismatch(shape, value->kind));
}

static Value conform_members(Comparison *comparison, const Place *place, const Value *map)
{
    Member *members = NEW_ARRAY(comparison->pool, Member, map->count);
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++) {
        const Member *member = &map->members[i];
        bool is_null = member->value.kind == VALUE_NULL && !member->value.marks &&
                       comparison->context->desired_is_complete;
        /* Go writes null for an unset field. Only in a map does the server store it, as a zero. */
        if (is_null && place->shape->kind != SHAPE_MAP)
            continue;
        Place child = place_of_member(place, member->key, &member->value, NULL);
        members[count] = *member;
        if (is_null)
            members[count].value = value_text(child.shape->kind == SHAPE_QUANTITY ? "0" : "");
        else if (!conforms(child.shape, &member->value))
            members[count].value = desired_conform(comparison, &child);
        count++;
    }
    Value conformed = {VALUE_MAP,   map->marks,         map->depth,  (uint32_t)count,
                       map->weight, .members = members, map->source, map->because};
    DesiredObject object = {comparison->identity.kind, comparison->context->desired_is_complete};
    if (place->shape->add_implied)
        conformed = place->shape->add_implied(comparison->pool, object, conformed);
    bool may_imply_fields = place->shape == &env_var_shape || place->shape == &pod_spec_shape ||
                            place->shape->comparator == COMPARE_STRATEGY || !place->parent;
    return may_imply_fields ? add_implied_fields(comparison->pool, place, conformed) : conformed;
}

static int presence_rank(Value entry)
{
    return entry.marks & MARK_ABSENT ? 0 : entry.marks & MARK_UNDECIDED ? 1 : 2;
}

/* Traces each part in which `chosen` differs from `other` to the conditions that chose between
 * them. */
static Value traced_to_choice(Pool *pool, Value chosen, Value other, const Trace *choice)
{
    other.marks &= (uint8_t)~MARK_ABSENT;
    if (chosen.kind != VALUE_MAP || other.kind != VALUE_MAP || chosen.source)
        return value_equal(chosen, other) ? chosen : value_because(pool, chosen, choice);
    Member *members = NEW_ARRAY(pool, Member, chosen.count);
    for (size_t i = 0; i < chosen.count; i++) {
        members[i] = chosen.members[i];
        const Value *theirs = value_member(other, members[i].key);
        members[i].value =
            traced_to_choice(pool, members[i].value, theirs ? *theirs : NULL_VALUE, choice);
    }
    chosen.members = members;
    return chosen;
}

/*
 * Of two entries with one key, such as STORAGE_KIND=sql and STORAGE_KIND=kafka, a condition selects
 * one. The value is then no constant, even though the spec spells it out.
 */
static Value selected(Pool *pool, Value chosen, Value other)
{
    const Trace *choice = trace_as_choice(pool, chosen.because);
    if (!trace_has_field(choice))
        choice = trace_join(pool, choice, trace_as_choice(pool, other.because));
    return trace_has_field(choice) && !chosen.source && !(chosen.marks & MARK_ABSENT)
               ? traced_to_choice(pool, chosen, other, choice)
               : chosen;
}

/*
 * When a key repeats, a present entry wins over an absent one, and otherwise the later entry takes
 * the earlier one's position.
 */
static void add_entry(ListBuilder *list, Names names, const char *key, Value entry)
{
    size_t at = names_get(names, key);
    if (at != NOWHERE && presence_rank(entry) == 0) {
        list->items[at] = selected(list->pool, list->items[at], entry);
        return;
    }
    if (at != NOWHERE)
        entry = selected(list->pool, entry, list->items[at]);
    if (at != NOWHERE && presence_rank(list->items[at]) > 0) {
        list->items[at] = entry;
        return;
    }
    if (at != NOWHERE)
        list->items[at] = NULL_VALUE;
    names_set(names, key, list->count);
    list->items[list->count++] = entry;
}

static Value conform_entries(Comparison *comparison, const Place *place, Value list)
{
    Pool *pool = comparison->pool;
    ListBuilder entries = {pool, NEW_ARRAY(pool, Value, list.count), 0};
    const char *const *keys = place->shape->keys;
    bool keeps_repeats = comparison->context->desired_is_complete;
    Names names = names_new(pool, keeps_repeats ? 0 : list.count);
    for (size_t i = 0; i < list.count; i++) {
        const char *key = desired_entry_key(pool, place->shape, list.items[i]);
        Place child = place_of_item(place, key, i, &list.items[i], NULL);
        Value entry = desired_conform(comparison, &child);
        const Value *name = keys ? value_member(entry, keys[0]) : &entry;
        /*
         * This key comes from the resource, so an older value of it may have left an entry behind.
         */
        if (name && (!keys || !entry.source) && (name->source || trace_has_field(name->because))) {
            list.marks |= MARK_OPEN;
            list.because = trace_join(pool, list.because, value_trace(pool, *name));
        }
        if (key && !keeps_repeats)
            add_entry(&entries, names, key, entry);
        else if (key || (!is_unset(entry) && value_obstacle(&entry)))
            entries.items[entries.count++] = entry;
        else if (!is_unset(entry) && !place->shape->skips_keyless)
            refuse(comparison, &child,
                   keys ? value_error(pool, entry, "the entry has no %s", keys[0])
                        : value_wrong_type(pool, entry, "a scalar"));
    }
    return retyped(list, list_finish(&entries));
}

static Value conform_items(Comparison *comparison, const Place *place, Value list)
{
    Pool *pool = comparison->pool;
    ListBuilder items = {pool, NEW_ARRAY(pool, Value, list.count), 0};
    for (size_t i = 0; i < list.count; i++) {
        Value item = list.items[i];
        Place child = place_of_item(place, NULL, i, &item, NULL);
        bool is_literal_null = item.kind == VALUE_NULL && comparison->context->desired_is_complete;
        if (is_unset(item) && !is_literal_null)
            list.because = trace_join(pool, list.because,
                                      trace_omitted(pool, value_deep_trace(pool, item),
                                                    item.kind == VALUE_TEXT ? item.text : NULL));
        else
            items.items[items.count++] = desired_conform(comparison, &child);
    }
    return retyped(list, list_finish(&items));
}

/*
 * Marks each entry as absent, instead of the whole map or keyed list, because the entries that
 * others added to it must stay.
 */
static Value with_absent_entries(Pool *pool, Value value)
{
    ListBuilder items = {.pool = pool};
    MapBuilder members = {.pool = pool};
    for (size_t i = 0; i < value.count; i++) {
        Value child = value.kind == VALUE_LIST ? value.items[i] : value.members[i].value;
        child = value_because(pool, child, value.because);
        child.marks |= MARK_ABSENT;
        if (value.kind == VALUE_LIST)
            list_add(&items, child);
        else
            *PUSH(pool, members.members, members.count) = (Member){value.members[i].key, child};
    }
    value.marks &= (uint8_t)~MARK_ABSENT;
    return retyped(value, value.kind == VALUE_LIST ? list_finish(&items) : map_finish(&members));
}

Value desired_conform(Comparison *comparison, const Place *place)
{
    const Value *desired = place->desired;
    const Shape *shape = place->shape;
    if (desired->kind == VALUE_MAP && !(desired->marks & MARK_ABSENT) &&
        !shape_mismatch(shape, VALUE_MAP))
        return conform_members(comparison, place, desired);
    Value value = *desired;
    bool holds_entries = (shape->kind == SHAPE_MAP && !shape->whole) || shape->kind == SHAPE_KEYED;
    if ((value.marks & MARK_ABSENT) && holds_entries && !shape_mismatch(shape, value.kind))
        value = with_absent_entries(comparison->pool, value);
    if (is_unset(value) || value.kind == VALUE_ANY || value.kind == VALUE_UNKNOWN)
        return value;
    if (value.kind == VALUE_ERROR)
        refuse(comparison, place, value);
    if ((value.kind != VALUE_MAP && value.kind != VALUE_LIST) || shape_mismatch(shape, value.kind))
        return conform_scalar(comparison, place, value);
    if (value.kind == VALUE_MAP)
        return conform_members(comparison, place, &value);
    return (shape->kind == SHAPE_KEYED ? conform_entries : conform_items)(comparison, place, value);
}
