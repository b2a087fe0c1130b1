/*
 * Keeps a patch from replacing a custom kind's list that somebody else may have added to. Such a
 * list has no keys and only one manager, the last to write it, so its items have no known authors.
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

/* Two maps are versions of one item if they have the same name or, lacking names, any same field.
 */
static bool is_edited_item(Comparison *comparison, const Place *item)
{
    if (item->desired->kind != VALUE_MAP)
        return false;
    bool has_names = value_member(*item->desired, "name") || field_of(item->live, "name");
    for (size_t i = 0; i < item->desired->count; i++) {
        Place member = place_at_key(item, item->desired->members[i].key);
        if ((!has_names || same_text(member.key, "name")) &&
            equality_at(comparison, &member) == SAME)
            return true;
    }
    return false;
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
