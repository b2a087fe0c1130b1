/* Compares keyed lists, such as containers or ports, by pairing their entries. */
#include "compare/entries.h"

#include "compare/comparators.h"
#include "compare/desired.h"
#include "compare/equality.h"

static void index_live_entries(Pairing *pairing)
{
    Pool *pool = pairing->comparison->pool;
    const Place *list = pairing->list;
    const json_t *entry;
    EACH_ITEM (entry, list->live) {
        Place place = place_of_item(list, NULL, entry_index, NULL, entry);
        if (list->shape->keys && entry != json_null() && !json_is_object(entry))
            refuse_live(pairing->comparison, &place,
                        format_text(pool, "expected a map, found %s", json_kind_name(entry)));
        if ((pairing->live_keys[entry_index] = live_entry_key(pool, list->shape, entry)))
            pairing->has_repeats |=
                names_set(pairing->live, pairing->live_keys[entry_index], entry_index);
    }
}

/*
 * The server has completed such a key with a default that we do not know, like a port's protocol.
 * So the entry takes the key of the one live entry that fits it. If several fit, it has no key.
 */
static const char *completed_key(const Pairing *pairing, size_t index)
{
    const Place *list = pairing->list;
    const char *key = pairing->desired_keys[index];
    size_t fitting = 0;
    const json_t *live;
    EACH_ITEM (live, list->live) {
        const char *live_key = pairing->live_keys[live_index];
        count_search(pairing->comparison, list);
        if (live_key && names_get(pairing->desired, live_key) == NOWHERE &&
            fits_stated_key(pairing->comparison->pool, list->shape, list->desired->items[index],
                            live))
            key = fitting++ ? NULL : live_key;
    }
    return key;
}

static void index_desired_entries(Pairing *pairing)
{
    const Shape *shape = pairing->list->shape;
    const Value *list = pairing->list->desired;
    const char **keys = pairing->desired_keys;
    for (size_t i = 0; i < list->count; i++)
        if ((keys[i] = desired_entry_key(pairing->comparison->pool, shape, list->items[i])) &&
            !has_incomplete_key(shape, list->items[i]))
            pairing->has_repeats |= names_set(pairing->desired, keys[i], i);
    for (size_t i = 0; shape->has_optional_keys && i < list->count; i++)
        if (keys[i] && has_incomplete_key(shape, list->items[i]) &&
            (keys[i] = completed_key(pairing, i)))
            pairing->has_repeats |= names_set(pairing->desired, keys[i], i);
}

Pairing pair_entries(Comparison *comparison, const Place *list)
{
    Pool *pool = comparison->pool;
    size_t live_count = json_array_size(list->live);
    Pairing pairing = {comparison,
                       list,
                       NEW_ARRAY(pool, const char *, list->desired->count),
                       NEW_ARRAY(pool, const char *, live_count),
                       live_count,
                       names_new(pool, list->desired->count),
                       names_new(pool, live_count),
                       comparison->edit_count,
                       NEW_ARRAY(pool, bool, live_count)};
    index_live_entries(&pairing);
    index_desired_entries(&pairing);
    return pairing;
}

static Place live_entry(const Pairing *pairing, size_t index, const Value *desired)
{
    return place_of_item(pairing->list, pairing->live_keys[index], index, desired,
                         json_array_get(pairing->list->live, index));
}

/*
 * When env vars share a name, the last one counts and hides the earlier ones. A patch that corrects
 * it also removes those, so that none of them takes effect instead.
 */
static void compare_paired(const Pairing *pairing, const Place *entry, const size_t *earlier)
{
    Comparison *comparison = pairing->comparison;
    size_t before = comparison->finding_count;
    compare_place(comparison, entry);
    for (size_t i = earlier[entry->index]; i != NOWHERE && comparison->finding_count > before;
         i = earlier[i]) {
        Place hidden = live_entry(pairing, i, NULL);
        add_edit(comparison, comparison->findings[before], (Edit){EDIT_REMOVE, &hidden});
    }
}

/* A repeated env var overrides the earlier one. Repeated host aliases or ports all count. */
static bool hides_repeats(const Pairing *pairing)
{
    return pairing->list->shape->item == &env_var_shape;
}

/* Gives, for each live entry, the index of an earlier entry that it hides, or NOWHERE. */
static const size_t *link_repeats(const Pairing *pairing)
{
    Pool *pool = pairing->comparison->pool;
    size_t *earlier = NEW_ARRAY(pool, size_t, pairing->live_count);
    for (size_t i = 0; i < pairing->live_count; i++)
        earlier[i] = NOWHERE;
    for (size_t i = 0; pairing->has_repeats && hides_repeats(pairing) && i < pairing->live_count;
         i++) {
        size_t last = pairing->live_keys[i] ? names_get(pairing->live, pairing->live_keys[i]) : i;
        if (last != i) {
            earlier[i] = earlier[last];
            earlier[last] = i;
        }
    }
    return earlier;
}

/*
 * Whether a custom comparator expects anything to be present in this value. The key that only
 * identifies an entry does not count.
 */
static bool expects_something(Value value)
{
    if (!(value.marks & MARK_PARTIAL))
        return !is_unset(value);
    for (size_t i = 0; value.kind >= VALUE_LIST && i < value.count; i++)
        if (expects_something(value.kind == VALUE_LIST ? value.items[i] : value.members[i].value))
            return true;
    return false;
}

static void compare_unpaired(Comparison *comparison, const Place *entry)
{
    Value desired = *entry->desired;
    if (!is_settled(desired))
        compare_place(comparison, entry);
    else if (!(desired.marks & MARK_PARTIAL))
        report_difference(comparison, entry);
    else if (expects_something(desired))
        withhold(add_finding(comparison, entry, FINDING_MISSING), REMEDY_MANUAL,
                 "the comparator states only part of it");
}

/* Most lists are in the desired order, so the likeliest place is tried first. */
static size_t find_live(const Pairing *pairing, const char *key, size_t likeliest)
{
    bool is_there = !pairing->has_repeats && likeliest < pairing->live_count &&
                    same_text(pairing->live_keys[likeliest], key);
    return is_there ? likeliest : names_get(pairing->live, key);
}

static const char *why_keyless(const Value *entry)
{
    const Value *obstacle = value_obstacle(entry);
    return obstacle ? why_unknown(*obstacle)
                    : "an entry leaves out part of its key, and fits several live ones; give the "
                      "kind's CRD with --crd";
}

/* Compares each desired entry. If the key of one is unknown, gives the reason; else NULL. */
static const char *compare_desired_entries(const Pairing *pairing, const size_t *earlier)
{
    const Place *list = pairing->list;
    const char *unknown_reason = NULL;
    /* A new entry goes after its nearest preceding desired sibling. */
    size_t next = list->desired->marks & MARK_PARTIAL ? pairing->live_count : 0;
    for (size_t i = 0; i < list->desired->count; i++) {
        const Value *desired = &list->desired->items[i];
        const char *key = pairing->desired_keys[i];
        if (!key && !is_unset(*desired))
            unknown_reason = why_keyless(desired);
        if (!key || (pairing->has_repeats && names_get(pairing->desired, key) != i))
            continue;
        size_t index = find_live(pairing, key, next);
        if (index != NOWHERE)
            pairing->is_paired[index] = true;
        Place entry = index == NOWHERE ? place_of_item(list, key, next, desired, NULL)
                                       : live_entry(pairing, index, desired);
        if (index != NOWHERE)
            compare_paired(pairing, &entry, earlier);
        else if (!is_unset(*desired))
            compare_unpaired(pairing->comparison, &entry);
        if (index != NOWHERE && !is_unset(*desired) && !(list->desired->marks & MARK_PARTIAL))
            next = index + 1;
    }
    return unknown_reason;
}

static bool is_stated_as(Pool *pool, Value entry, const char *key, const json_t *live)
{
    const Value *stated = value_member(entry, key);
    Value value = value_from_json(pool, field_of(live, key), NULL);
    return stated && (value.kind == VALUE_INT ? value.integer : value.count) &&
           value_equal(*stated, value);
}

/* Two ports cannot share a name or a host port, and a Service with several must name each. */
static bool ports_clash(const Pairing *pairing, size_t index, const json_t *live)
{
    Pool *pool = pairing->comparison->pool;
    Value desired = pairing->list->desired->items[index];
    const char *key = pairing->desired_keys[index];
    bool joins_a_service = same_text(pairing->list->shape->keys[0], "port") && key &&
                           names_get(pairing->live, key) == NOWHERE;
    return is_stated_as(pool, desired, "name", live) ||
           is_stated_as(pool, desired, "hostPort", live) ||
           (joins_a_service && !(states_member(desired, "name") && *text_at(live, "name")));
}

/* A live port that clashes with a desired one must be removed, whoever wrote it. */
static bool is_displaced(const Pairing *pairing, const json_t *live)
{
    const Value *list = pairing->list->desired;
    for (size_t i = 0; pairing->list->shape->holds_ports && i < list->count; i++)
        if (!is_unset(list->items[i]) && ports_clash(pairing, i, live))
            return true;
    return false;
}

static bool is_unmentioned(const Pairing *pairing, size_t index)
{
    const char *key = pairing->live_keys[index];
    if (pairing->is_paired[index] || !key)
        return !key && !pairing->list->shape->skips_keyless;
    return !hides_repeats(pairing) || names_get(pairing->live, key) == index;
}

static void compare_other_entries(const Pairing *pairing, const size_t *earlier)
{
    for (size_t i = 0; i < pairing->live_count; i++) {
        if (!is_unmentioned(pairing, i))
            continue;
        Place entry = live_entry(pairing, i, NULL);
        entry.exact = entry.exact || is_displaced(pairing, entry.live);
        compare_paired(pairing, &entry, earlier);
    }
}

static bool desires_repeats(const Pairing *pairing)
{
    for (size_t i = 0;
         pairing->has_repeats && !hides_repeats(pairing) && i < pairing->list->desired->count; i++)
        if (pairing->desired_keys[i] && names_get(pairing->desired, pairing->desired_keys[i]) != i)
            return true;
    return false;
}

/*
 * The fields behind the entries whose keys are unknown. While there are any, no left-over entry can
 * be told, so the fields that add to the list are not fully checked either.
 */
static const Trace *fields_of_keyless(const Pairing *pairing)
{
    Pool *pool = pairing->comparison->pool;
    const Value *list = pairing->list->desired;
    const Trace *fields = value_trace(pool, *list);
    for (size_t i = 0; i < list->count; i++)
        if (!pairing->desired_keys[i] && !is_unset(list->items[i]))
            fields = trace_join(pool, fields, value_deep_trace(pool, list->items[i]));
    return fields;
}

void compare_entries(Comparison *comparison, const Place *place)
{
    Pairing pairing = pair_entries(comparison, place);
    if (desires_repeats(&pairing)) {
        compare_whole(comparison, place);
        return;
    }
    const size_t *earlier = link_repeats(&pairing);
    const char *unknown_reason = compare_desired_entries(&pairing, earlier);
    if (unknown_reason)
        note_unchecked(comparison, place, fields_of_keyless(&pairing), unknown_reason);
    else
        compare_other_entries(&pairing, earlier);
    correct_order(&pairing);
}
