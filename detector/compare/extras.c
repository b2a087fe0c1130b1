/* Decides whether something that only the live object has is drift or somebody's addition. */
#include "compare/comparators.h"
#include "compare/edited_places.h"
#include "compare/equality.h"
#include "compare/owners.h"

#define HOW_TO_KNOW "export it with --show-managed-fields, or use --strict"

void compare_with_empty(Comparison *comparison, const Place *place)
{
    Value empty = {.kind = json_is_array(place->live) ? VALUE_LIST : VALUE_MAP,
                   .marks = MARK_PARTIAL,
                   .because = place->desired ? value_trace(comparison->pool, *place->desired) : 0};
    Place emptied = *place;
    emptied.desired = &empty;
    emptied.copied = true;
    (empty.kind == VALUE_LIST ? compare_entries : compare_members)(comparison, &emptied);
}

static bool is_divisible(const Place *place)
{
    return !place->is_item && !place->shape->whole &&
           (json_is_object(place->live) || place->shape->kind == SHAPE_KEYED);
}

static unsigned writers_within(Comparison *comparison, const Place *place);

static unsigned writers_of_children(Comparison *comparison, const Place *place)
{
    unsigned writers = 0;
    const char *key;
    const json_t *live;
    EACH_FIELD (key, live, place->live) {
        Place child = place_of_member(place, key, NULL, live);
        writers |= is_at_default(comparison, &child) ? 0 : writers_within(comparison, &child);
    }
    EACH_ITEM (live, place->live) {
        Place child = place_of_item(place, NULL, live_index, NULL, live);
        writers |= writer_of(comparison, &child);
    }
    return writers;
}

/*
 * The writers of the contents come first, because the operator may own a struct that it wrote empty
 * and that others filled.
 */
static unsigned writers_within(Comparison *comparison, const Place *place)
{
    unsigned writers = is_divisible(place) ? writers_of_children(comparison, place) : 0;
    return writers ? writers : writer_of(comparison, place);
}

void note_foreign(Comparison *comparison, const Place *place)
{
    if (is_edited_place(comparison, place))
        return;
    const char *manager = likeliest_manager(comparison, managers_of(comparison, place));
    add_note(comparison, place, NOTE_FOREIGN,
             place->parent->shape->has_one_manager
                 ? "added to a list that others write too, and kept"
             : manager ? format_text(comparison->pool, "added by %s, and kept", manager)
                       : "added by no field manager, as by an admission webhook, and kept");
}

static void compare_unattributed(Comparison *comparison, const Place *place)
{
    const Shape *parent = place->parent->shape;
    const char *unknown_reason =
        json_array_size(dig(comparison->live, "metadata.managedFields"))
            ? "its managedFields do not tell whether the operator wrote it; "
              "name the operator with --manager, or use --strict"
            : "without managedFields it may be a leftover or somebody's "
              "addition; " HOW_TO_KNOW;
    if (parent == &metadata_map_shape || parent == &pod_labels_shape)
        add_note(comparison, place, NOTE_UNCHECKED, unknown_reason);
    else
        withhold(add_finding(comparison, place, FINDING_EXTRA), REMEDY_MANUAL, unknown_reason);
}

/*
 * After a server-side apply, nobody owns a defaulted field, and it keeps its value when the field
 * that it came from changes. For example, imagePullPolicy stays Always when the tag stops being
 * "latest". Such a value is the default of the live object, but not of the desired one.
 */
static bool is_outdated_default(Comparison *comparison, const Place *place)
{
    if (!place->field || !place->field->compute_default ||
        json_array_size(managers_of(comparison, place)))
        return false;
    Place live_parent = *place->parent;
    live_parent.desired = NULL;
    Place field = place_of_member(&live_parent, place->key, NULL, place->live);
    return is_at_default(comparison, &field);
}

static void compare_by_writer(Comparison *comparison, const Place *place)
{
    unsigned writers = writers_within(comparison, place);
    /* Removing only the operator's part of something like a probe would leave it invalid. */
    bool is_removed_whole = (writers & WRITER_OPERATOR) && shape_has_choices(place->shape);
    if (writers == WRITER_OPERATOR || is_removed_whole ||
        (writers == WRITER_OTHER && is_outdated_default(comparison, place)))
        report_extra(comparison, place);
    else if (place_flags(place) & FIELD_SET_BY_ADMISSION)
        return;
    else if (writers == WRITER_OTHER)
        note_foreign(comparison, place);
    else if (writers == WRITER_UNKNOWN)
        compare_unattributed(comparison, place);
    else
        compare_with_empty(comparison, place);
}

static bool is_compared_by_parts(const Comparison *comparison, const Place *place)
{
    const Shape *shape = place->shape;
    if (place->is_item || !(json_is_object(place->live) || shape->kind == SHAPE_KEYED))
        return false;
    return shape->only_groups_fields || (shape->kind == SHAPE_MAP && !shape->whole) ||
           shape->kind == SHAPE_KEYED ||
           rules_waive_below(&comparison->context->rules, comparison->identity, place);
}

/*
 * An audit also accounts for what others added where the spec is silent. A field that nobody owns
 * may be a default of the server, but an entry of a list is a webhook's.
 */
static void note_if_added(Comparison *comparison, const Place *place)
{
    if (!comparison->context->options->audits || !is_in_spec_or_data(place) || !place->live ||
        (place_flags(place) & FIELD_SET_BY_ADMISSION) || is_at_default(comparison, place) ||
        (place->parent->is_item && is_key_field(place->parent->parent->shape, place->key)))
        return;
    bool is_entry = place->is_item || place->shape->kind == SHAPE_KEYED;
    if (writers_within(comparison, place) == WRITER_OTHER &&
        (is_entry || json_array_size(managers_of(comparison, place))))
        note_foreign(comparison, place);
}

void compare_unmentioned(Comparison *comparison, const Place *place)
{
    const Value *parent = place->parent->desired;
    bool is_outside_expectations =
        (parent->marks & MARK_PARTIAL) && parent->count && !place->desired;
    bool is_certain = !is_outside_expectations &&
                      (place->exact || (comparison->context->options->strict &&
                                        !(place_flags(place) & FIELD_SET_BY_ADMISSION)));
    if (!is_certain && !place->copied && !(parent->marks & MARK_OPEN)) {
        note_if_added(comparison, place);
        return;
    }
    /* The entry was paired, so a field of its key that is not stated is at its default. */
    bool is_key = place->parent->is_item && is_key_field(place->parent->parent->shape, place->key);
    if (is_key || is_at_default(comparison, place))
        return;
    if (is_compared_by_parts(comparison, place))
        compare_with_empty(comparison, place);
    else if (is_certain)
        report_extra(comparison, place);
    else
        compare_by_writer(comparison, place);
}
