/* Chooses the comparator for each field, and holds those for scalars, structs and maps. */
#include "compare/comparators.h"

#include "compare/desired.h"
#include "compare/edited_places.h"
#include "compare/equality.h"
#include "compare/owners.h"
#include "compare/pod_updates.h"
#include "compare/shared_lists.h"
#include "compare/trust.h"

void refuse_live(const Comparison *comparison, const Place *place, const char *cause)
{
    pool_fail_at(comparison->pool, live_error_pointer(comparison->context, comparison->live), -1,
                 "%s %s: %s: %s", comparison->identity.kind, comparison->identity.name,
                 place_path(comparison->pool, place), cause);
}

static void check_live_type(const Comparison *comparison, const Place *place)
{
    static const int kinds[] = {
        [JSON_OBJECT] = VALUE_MAP,  [JSON_ARRAY] = VALUE_LIST, [JSON_STRING] = VALUE_TEXT,
        [JSON_INTEGER] = VALUE_INT, [JSON_REAL] = VALUE_REAL,  [JSON_TRUE] = VALUE_BOOL,
        [JSON_FALSE] = VALUE_BOOL,
    };
    bool is_whole = json_is_real(place->live) && is_whole_real(json_real_value(place->live));
    const char *expected =
        shape_mismatch(place->shape, is_whole ? VALUE_INT : kinds[json_typeof(place->live)]);
    if (expected)
        refuse_live(comparison, place,
                    format_text(comparison->pool, "expected %s, found %s", expected,
                                json_kind_name(place->live)));
}

static bool has_waiver_below(const Comparison *comparison, const Place *place)
{
    return json_is_object(place->live) && !place->is_item &&
           rules_waive_below(&comparison->context->rules, comparison->identity, place);
}

static void compare_absent(Comparison *comparison, const Place *place)
{
    /* A map that the resource leaves out is an empty one, to which others may have added. */
    bool may_have_others = place->desired->kind == VALUE_NULL && !place->shape->whole &&
                           !(place->desired->marks & MARK_ABSENT) &&
                           (place->shape->kind == SHAPE_MAP || place->shape->kind == SHAPE_KEYED ||
                            (json_is_object(place->live) && place->copied));
    Place open = *place;
    open.copied = true;
    open.exact = place->exact || !may_have_others;
    compare_unmentioned(comparison, &open);
}

static void (*const comparators[])(Comparison *comparison, const Place *place) = {
    [COMPARE_BY_STRUCTURE] = compare_by_structure,
    [COMPARE_WHOLE] = compare_whole,
    [COMPARE_MEMBERS] = compare_members,
    [COMPARE_ENTRIES] = compare_entries,
    [COMPARE_ENV] = compare_env,
    [COMPARE_STRATEGY] = compare_strategy,
    [COMPARE_CLAIM_SIZE] = compare_claim_size,
};

void compare_place(Comparison *comparison, const Place *place)
{
    const Value *desired = place->desired;
    if (place_is_ignored(place))
        return;
    if (place->live)
        check_live_type(comparison, place);
    if (!desired)
        compare_unmentioned(comparison, place);
    else if (is_unset(*desired))
        compare_absent(comparison, place);
    else if (desired->kind == VALUE_UNKNOWN || (desired->marks & MARK_UNDECIDED))
        note_unchecked(comparison, place, value_deep_trace(comparison->pool, *desired),
                       why_unknown(*desired));
    else if (place_is_pruned(place))
        add_note(comparison, place, NOTE_UNCHECKED,
                 "the kind's CRD does not declare this field, so the server drops it");
    else if (desired->kind != VALUE_ANY)
        comparators[place->shape->comparator](comparison, place);
}

static void note_unsure(Comparison *comparison, const Place *place)
{
    const Trace *trace = value_deep_trace(comparison->pool, *place->desired);
    bool is_pinned = place->shape == &image_shape && place->desired->kind == VALUE_TEXT;
    note_unchecked(comparison, place,
                   is_pinned ? trace : value_unknown_trace(comparison->pool, *place->desired),
                   is_pinned
                       ? "it has a digest in place of the tag, and only the registry knows whether "
                         "they agree"
                       : why_unknown((Value){.because = trace}));
}

/* An empty struct, such as a selector, states nothing. What others fill in is their addition. */
static bool is_filled_by_others(Comparison *comparison, const Place *place)
{
    return place->desired->kind == VALUE_MAP && !place->desired->count && place->live &&
           !place->exact && !comparison->context->options->strict &&
           !is_edited_place(comparison, place) && writer_of(comparison, place) == WRITER_OTHER;
}

static void report_replacement(Comparison *comparison, const Place *place)
{
    Finding *finding = report_difference(comparison, place);
    protect_others_items(comparison, finding);
    protect_operators_flags(comparison, finding);
}

void compare_whole(Comparison *comparison, const Place *place)
{
    Equality equality = equality_at(comparison, place);
    if (equality == SAME)
        return;
    if (place->desired->kind == VALUE_MAP &&
        (has_waiver_below(comparison, place) || (place->desired->marks & MARK_PARTIAL)))
        compare_members(comparison, place);
    else if (equality == UNSURE)
        note_unsure(comparison, place);
    else if (may_differ_by_defaults(comparison, place))
        add_note(comparison, place, NOTE_UNCHECKED,
                 "its items have further fields, which may be defaults; give the kind's CRD with "
                 "--crd");
    else if (is_filled_by_others(comparison, place))
        note_foreign(comparison, place);
    else if (!compare_pod_update(comparison, place))
        report_replacement(comparison, place);
}

static void remove_other_choices(Comparison *comparison, Finding *finding, const Place *place,
                                 const char *wanted)
{
    const char *key;
    const json_t *live;
    EACH_FIELD (key, live, place->live) {
        Place other = place_of_member(place, key, NULL, live);
        if (other.live && place_is_choice(&other) && !same_text(key, wanted))
            add_edit(comparison, finding, (Edit){EDIT_REMOVE, &other});
    }
}

/*
 * The server refuses two alternatives together, such as a volume's emptyDir and configMap. So one
 * finding removes the old and adds the new, whoever wrote the old one.
 */
static bool swap_choice(Comparison *comparison, const Place *place)
{
    const char *wanted = shape_has_choices(place->shape) ? desired_choice(place) : NULL;
    const char *actual = wanted ? live_choice(place) : NULL;
    if (!actual || same_text(wanted, actual))
        return false;
    Place old = place_at_key(place, actual);
    Place new = place_at_key(place, wanted);
    if (old.live && rules_waive_below(&comparison->context->rules, comparison->identity, place) &&
        rules_waiver(&comparison->context->rules, comparison->identity, &old, NULL)) {
        add_finding(comparison, &old, FINDING_EXTRA);
        return true;
    }
    Finding *finding = add_finding(comparison, place, FINDING_CHANGED);
    remove_other_choices(comparison, finding, place, wanted);
    if (new.desired && !is_dropped(&new, *new.desired))
        edit_to_desired(comparison, finding, &new);
    return true;
}

/*
 * The server copies serviceAccount and serviceAccountName to each other, so an old object may have
 * only the first.
 */
static void find_service_account(Place *place)
{
    if (!place->live && place->parent->shape == &pod_spec_shape &&
        same_text(place->key, "serviceAccountName"))
        place->live = field_of(place->parent->live, "serviceAccount");
}

static void compare_each_member(Comparison *comparison, const Place *place)
{
    bool swapped = swap_choice(comparison, place);
    size_t unpaired = json_object_size(place->live);
    for (size_t i = 0; i < place->desired->count; i++) {
        const Member *member = &place->desired->members[i];
        const json_t *live = json_object_get(place->live, member->key);
        unpaired -= live != NULL;
        if (is_identical_scalar(&member->value, live))
            continue;
        Place child = place_of_member(place, member->key, &member->value, live);
        find_service_account(&child);
        if (!swapped || !place_is_choice(&child))
            compare_place(comparison, &child);
    }
    const char *key;
    const json_t *live;
    EACH_FIELD (key, live, unpaired ? place->live : NULL) {
        if (value_member(*place->desired, key))
            continue;
        Place child = place_of_member(place, key, NULL, live);
        if (!swapped || !place_is_choice(&child))
            compare_place(comparison, &child);
    }
}

void compare_members(Comparison *comparison, const Place *place)
{
    bool is_reported_whole = place->shape->kind != SHAPE_MAP && !place->shape->only_groups_fields &&
                             !(place->desired->marks & MARK_PARTIAL);
    if (!place->live && is_reported_whole && equality_at(comparison, place) == DIFFERENT)
        report_difference(comparison, place);
    else
        compare_each_member(comparison, place);
}

void compare_by_structure(Comparison *comparison, const Place *place)
{
    bool are_maps =
        place->desired->kind == VALUE_MAP && (!place->live || json_is_object(place->live));
    (are_maps ? compare_members : compare_whole)(comparison, place);
}

/*
 * The server allows rollingUpdate only with that type, so a new type replaces the whole strategy.
 */
void compare_strategy(Comparison *comparison, const Place *place)
{
    Place type = place_at_key(place, "type");
    bool is_stated = type.desired && !is_unset(*type.desired);
    bool is_whole = is_stated && equality_at(comparison, &type) == DIFFERENT;
    /* A DaemonSet keeps an unused rollingUpdate, and stores 0 for a field that is removed there. */
    bool is_on_delete = is_stated && same_text(json_string_value(type.live), "OnDelete");
    if (is_whole && !rules_waiver(&comparison->context->rules, comparison->identity, &type, NULL))
        report_difference(comparison, place);
    else if (is_whole || is_on_delete)
        compare_place(comparison, &type);
    else
        compare_members(comparison, place);
}

/* The server takes a lower request only to call off an expansion: it must be above the capacity. */
void compare_claim_size(Comparison *comparison, const Place *place)
{
    Pool *pool = comparison->pool;
    if (equality_at(comparison, place) == SAME)
        return;
    Finding *finding = report_difference(comparison, place);
    Value capacity = value_from_json(pool, dig(comparison->live, "status.capacity.storage"), NULL);
    if (is_less_quantity(pool, *place->desired, value_from_json(pool, place->live, NULL)) &&
        !(is_less_quantity(pool, capacity, *place->desired) &&
          server_is_at_least(comparison->context, 32)))
        withhold_immutable(finding, "a claim cannot shrink; move its data to a new one");
}
