/* Works out from a difference's traces whether the resource asks for it. */
#include "compare/basis.h"

#include "compare/equality.h"

enum { FIELD_ORIGINS = ORIGIN_SET_FIELD | ORIGIN_UNSET_FIELD };

static unsigned value_origins(const Trace *trace)
{
    return trace ? trace->origins : 0;
}

static unsigned switch_origins(const Trace *trace)
{
    return trace ? trace->switch_origins : 0;
}

static const Trace *own_trace(Pool *pool, const Place *place)
{
    return place->desired ? value_trace(pool, *place->desired) : NULL;
}

static bool is_stated(const Place *place)
{
    return place->desired && !is_unset(*place->desired);
}

static unsigned origins_of_difference(Comparison *comparison, const Place *place);

static unsigned origins_of_members(Comparison *comparison, const Place *map)
{
    unsigned origins = 0;
    for (size_t i = 0; i < map->desired->count; i++) {
        Place child = place_at_key(map, map->desired->members[i].key);
        /* An empty choice, such as emptyDir, equals an absent one, yet it replaces the live one. */
        bool is_new_choice = is_stated(&child) && !child.live && place_is_choice(&child);
        if (is_new_choice || equality_at(comparison, &child) == DIFFERENT)
            origins |= origins_of_difference(comparison, &child);
    }
    return origins;
}

/* Whether a live item is this text, or the same --flag= with another value. */
static bool is_same_flag(const json_t *item, const char *text)
{
    return json_is_string(item) && !strncmp(json_string_value(item), text, strcspn(text, "=") + 1);
}

/* A flag is missing, and not changed, if another flag merely has its position. */
static bool is_missing_flag(const Place *list, const Value *desired)
{
    const json_t *item;
    if (desired->kind != VALUE_TEXT || desired->text[0] != '-')
        return false;
    EACH_ITEM (item, list->live)
        if (is_same_flag(item, desired->text))
            return false;
    return true;
}

static unsigned origins_of_items(Comparison *comparison, const Place *list)
{
    unsigned origins = 0;
    bool lines_up = json_array_size(list->live) == list->desired->count && !list->shape->is_set;
    for (size_t i = 0; i < list->desired->count; i++) {
        const Value *item = &list->desired->items[i];
        Place child = place_of_item(list, NULL, i, item, json_array_get(list->live, i));
        child.live = lines_up && !is_missing_flag(list, item) ? child.live : NULL;
        if (lines_up ? equality_at(comparison, &child) == DIFFERENT
                     : find_same_item(comparison, list, item, NULL) == NOWHERE)
            origins |= origins_of_difference(comparison, &child);
    }
    return origins;
}

/* Whether the live list has this flag unasked. */
static bool has_unwanted_text(const Place *list, const char *text)
{
    const json_t *item;
    EACH_ITEM (item, list->live) {
        bool is_unwanted = is_same_flag(item, text);
        for (size_t i = 0; is_unwanted && i < list->desired->count; i++)
            is_unwanted = !is_identical_scalar(&list->desired->items[i], item);
        if (is_unwanted)
            return true;
    }
    return false;
}

/* Each item that the spec has switched off was joined to the end of its list's trace. */
static const Trace *next_omitted(const Trace **rest)
{
    const Trace *last = *rest && (*rest)->kind == TRACE_JOIN ? (*rest)->right : *rest;
    *rest = last == *rest ? NULL : (*rest)->left;
    return last && last->kind == TRACE_OMITTED ? last : NULL;
}

/*
 * An extra item in the live list may be one that the spec has switched off. Text shows whether it
 * is. For any other item that cannot be told, so the difference is at least no constant.
 */
static unsigned origins_of_omitted(const Place *list)
{
    unsigned origins = 0;
    for (const Trace *rest = list->desired->because, *off; (off = next_omitted(&rest));)
        if (off->key && has_unwanted_text(list, off->key))
            origins |= off->switch_origins & FIELD_ORIGINS ? ORIGIN_SET_FIELD : off->switch_origins;
        else if (!off->key && (off->switch_origins & ~(unsigned)ORIGIN_RELEASE))
            origins |= ORIGIN_UNSET_FIELD;
    return origins;
}

const Trace *choice_of_list(const Place *place)
{
    if (!is_stated(place) || place->desired->kind != VALUE_LIST)
        return NULL;
    const Trace *choice = place->desired->because;
    for (const Trace *rest = choice; next_omitted(&rest);)
        choice = rest;
    return choice;
}

static bool spec_knows_flag(const Comparison *comparison, const Place *list, const json_t *flag)
{
    for (size_t i = 0; i < list->desired->count; i++) {
        const Value *item = &list->desired->items[i];
        if (item->kind != VALUE_TEXT || is_same_flag(flag, item->text))
            return true;
    }
    for (const Trace *rest = list->desired->because, *off; (off = next_omitted(&rest));)
        if (off->key ? is_same_flag(flag, off->key) : comparison->context->trust == TRUST_VERIFIED)
            return true;
    return false;
}

bool has_flag_unknown_to_spec(Comparison *comparison, const Place *list)
{
    /* Where the resource supplies items, any flag may be from an earlier edit of it. */
    if (!is_stated(list) || list->desired->kind != VALUE_LIST ||
        (value_origins(own_trace(comparison->pool, list)) & FIELD_ORIGINS))
        return false;
    const json_t *item;
    EACH_ITEM (item, list->live)
        if (json_is_string(item) && json_string_value(item)[0] == '-' &&
            !spec_knows_flag(comparison, list, item))
            return true;
    return false;
}

/*
 * Only the parts that differ count. If args holds a port from the resource and a newer operator
 * adds a flag, the resource does not ask for that difference.
 */
static unsigned origins_of_difference(Comparison *comparison, const Place *place)
{
    const Trace *own = own_trace(comparison->pool, place);
    if (!is_stated(place))
        return value_origins(own) | (switch_origins(own) & FIELD_ORIGINS ? ORIGIN_SET_FIELD : 0);
    Value desired = *place->desired;
    if (desired.source && desired.kind == VALUE_LIST && (value_origins(own) & FIELD_ORIGINS))
        return ORIGIN_SET_FIELD;
    /* Where the server stores "", as in a node selector, a resource that gives it asks for it. */
    if (desired.source && (value_origins(own) & FIELD_ORIGINS) && desired.kind == VALUE_TEXT &&
        !is_dropped(place, desired))
        return ORIGIN_SET_FIELD;
    if (desired.source || !(json_is_object(place->live) || json_is_array(place->live)))
        return value_origins(value_deep_trace(comparison->pool, desired)) |
               (!place->live && (switch_origins(own) & FIELD_ORIGINS) ? ORIGIN_SET_FIELD : 0);
    /* A map with an $overlay is traced to the overlay's field, even where another key differs. */
    unsigned origins = value_origins(own);
    if ((desired.marks & MARK_OPEN) && (origins & ORIGIN_SET_FIELD))
        origins = ORIGIN_UNSET_FIELD;
    if (desired.kind == VALUE_MAP)
        return origins | origins_of_members(comparison, place);
    if (desired.kind == VALUE_LIST)
        origins |= origins_of_items(comparison, place) | origins_of_omitted(place);
    return origins;
}

/* The comparison visits the members of an absent map as if an empty one were desired. */
static bool stands_for_absent(const Place *place)
{
    return place->desired && (place->desired->marks & MARK_PARTIAL) && !place->desired->count;
}

/*
 * A map that is switched on or off as a whole may be reported member by member. Each member then
 * shares the map's switch.
 */
static unsigned switches_above(Pool *pool, const Place *place)
{
    unsigned origins = 0;
    for (const Place *above = place->parent; above; above = above->parent) {
        bool is_empty = !json_object_size(above->live) && !json_array_size(above->live);
        if (is_stated(place) ? !is_empty : !stands_for_absent(above))
            break;
        origins |= switch_origins(own_trace(pool, above));
    }
    return origins;
}

/*
 * Whether this is an extra member of a map that the resource gives in full, such as resources.
 * Labels and annotations do not count, since operators add their own to the user's.
 */
static bool is_beside_copied_members(const Place *place)
{
    const Place *map = place->parent;
    while (map && stands_for_absent(map))
        map = map->parent;
    return !place->desired && !place->is_item && map && is_stated(map) &&
           (value_origins(map->desired->source) & ORIGIN_SET_FIELD) &&
           place->parent->shape != &metadata_map_shape && place->parent->shape != &pod_labels_shape;
}

Basis basis_of(Comparison *comparison, const Place *place)
{
    Pool *pool = comparison->pool;
    if (comparison->context->desired_is_complete)
        return place->desired ? BASIS_REQUESTED : BASIS_DEFAULT;
    unsigned origins = origins_of_difference(comparison, place);
    unsigned switches = switches_above(pool, place);
    if ((origins & ORIGIN_SET_FIELD) || (switches & FIELD_ORIGINS) ||
        is_beside_copied_members(place))
        return BASIS_REQUESTED;
    if (!is_stated(place) || !place->live)
        switches |= switch_origins(own_trace(pool, place));
    /* If the release alone rules it out, an operator that has it got it by a backport. */
    if (!is_stated(place) && switches == ORIGIN_RELEASE)
        return BASIS_CONSTANT;
    /* Where the resource may replace a constant, the live value may be from an earlier edit. */
    for (const Place *above = place->parent; above; above = above->parent)
        origins |= value_origins(own_trace(pool, above));
    return (origins | switches) & ~(unsigned)ORIGIN_RELEASE ? BASIS_DEFAULT : BASIS_CONSTANT;
}

bool is_set_by_resource(Comparison *comparison, const Place *place)
{
    return is_stated(place) && (origins_of_difference(comparison, place) & ORIGIN_SET_FIELD);
}

bool rests_on_guessed_release(Comparison *comparison, const Place *place)
{
    Pool *pool = comparison->pool;
    const Trace *trace = place->desired ? value_deep_trace(pool, *place->desired) : NULL;
    for (place = place->parent; place; place = place->parent)
        trace = trace_join(pool, trace, own_trace(pool, place));
    return trace && trace->guesses_release;
}
