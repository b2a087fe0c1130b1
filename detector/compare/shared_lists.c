/*
 * Keeps a patch from replacing a custom kind's list that somebody else, or the server, may have
 * added to. Such a list has no keys and only one manager, the last to write it, so nothing in it
 * has a known author.
 */
#include "compare/shared_lists.h"

#include "compare/equality.h"
#include "compare/owners.h"

static bool may_be_shared(const Place *list)
{
    const Shape *shape = list->shape;
    return json_is_array(list->live) && list->desired->kind == VALUE_LIST &&
           (shape->may_be_shared || shape == &schemaless_shape || shape == &undeclared_shape);
}

static bool has_unique_name(Comparison *comparison, const Place *item)
{
    size_t count = 0;
    const json_t *other;
    EACH_ITEM (other, item->parent->live) {
        count_search(comparison, item->parent);
        count += same_json(field_of(other, "name"), field_of(item->live, "name"));
    }
    return count == 1;
}

/*
 * Only a name tells that a live item is a desired one that was edited: any other field may be equal
 * by chance. A list or a map inside it must not differ, since somebody may have added to that.
 */
static bool is_edited_item(Comparison *comparison, const Place *item)
{
    if (item->desired->kind != VALUE_MAP)
        return false;
    Place name = place_at_key(item, "name");
    if (!name.desired || !name.live || equality_at(comparison, &name) != SAME)
        return false;
    const char *key;
    const json_t *live;
    EACH_FIELD (key, live, item->live) {
        Place member = place_at_key(item, key);
        if ((json_is_array(live) || json_is_object(live)) &&
            (member.desired ? equality_at(comparison, &member) != SAME
                            : !is_at_default(comparison, &member)))
            return false;
    }
    return has_unique_name(comparison, item);
}

/* Whether every live item is a desired one, perhaps edited. */
static bool has_only_desired_items(Comparison *comparison, const Place *list)
{
    bool *taken = NEW_ARRAY(comparison->pool, bool, list->desired->count);
    const json_t *live;
    EACH_ITEM (live, list->live) {
        bool is_found = false;
        for (size_t tried = 0; !is_found && tried < list->desired->count; tried++) {
            size_t i = (live_index + tried) % list->desired->count;
            Place item = place_of_item(list, NULL, live_index, &list->desired->items[i], live);
            count_search(comparison, list);
            is_found = !taken[i] && (equality_at(comparison, &item) != DIFFERENT ||
                                     is_edited_item(comparison, &item));
            taken[i] |= is_found;
        }
        if (!is_found)
            return false;
    }
    return true;
}

void protect_others_items(Comparison *comparison, Finding *finding)
{
    if (!finding || !may_be_shared(finding->place) || comparison->context->options->strict)
        return;
    const Place *list = finding->place;
    unsigned writer = writer_of(comparison, list);
    if (writer == WRITER_OTHER && finding->manager && !has_only_desired_items(comparison, list))
        withhold(finding, REMEDY_MANUAL,
                 format_text(comparison->pool,
                             "replacing the list would erase what %s may have added to it; use "
                             "--strict to replace it anyway",
                             finding->manager));
    else if (writer == WRITER_UNKNOWN && json_array_size(list->live) > list->desired->count)
        withhold(finding, REMEDY_MANUAL,
                 "nothing shows who added the other items, and replacing the list would erase "
                 "them; use --show-managed-fields and --manager, or --strict");
}

/* Whether the live value is the desired one, apart from further fields in its maps. */
static bool only_has_more_fields(Comparison *comparison, const Place *place)
{
    Value desired = *place->desired;
    bool are_maps = desired.kind == VALUE_MAP && json_is_object(place->live);
    bool are_lists = desired.kind == VALUE_LIST && json_is_array(place->live) &&
                     desired.count == json_array_size(place->live);
    if (is_unset(desired) || !(are_maps || are_lists))
        return equality_at(comparison, place) != DIFFERENT;
    for (size_t i = 0; i < desired.count; i++) {
        Place child = are_maps ? place_at_key(place, desired.members[i].key)
                               : place_of_item(place, NULL, i, &desired.items[i],
                                               json_array_get(place->live, i));
        if (!only_has_more_fields(comparison, &child))
            return false;
    }
    return true;
}

bool may_differ_by_defaults(Comparison *comparison, const Place *list)
{
    return comparison->shape->lacks_crd && !comparison->context->options->strict &&
           may_be_shared(list) && only_has_more_fields(comparison, list);
}
