/* Runs the comparison of one object, and records its findings, edits and notes. */
#include "compare/comparison.h"

#include "compare/basis.h"
#include "compare/comparators.h"
#include "compare/desired.h"
#include "compare/edited_places.h"
#include "compare/equality.h"
#include "compare/owners.h"
#include "compare/pod_updates.h"
#include "compare/safety.h"
#include "compare/secrets.h"
#include "compare/trust.h"

#include <stdlib.h>

enum { MAX_ITEMS_TRACED = 32 };

const char *live_error_pointer(const CompareContext *context, const json_t *live)
{
    const json_t *object;
    EACH_ITEM (object, context->live_objects)
        if (object == live)
            return pointer_to_index(context->pool, "/live", object_index);
    return live ? "/live/0" : "";
}

bool server_is_at_least(const CompareContext *context, long minor)
{
    const char *version = context->options->server_version;
    version = version && *version == 'v' ? version + 1 : version;
    return !version || !starts_with(version, "1.") || strtol(version + 2, NULL, 10) >= minor;
}

Comparison *comparison_new(CompareContext *context, Identity identity, const json_t *live)
{
    Comparison *comparison = NEW(context->pool, Comparison);
    identity.api_version = identity.api_version ? identity.api_version : "";
    *comparison = (Comparison){
        .pool = context->pool,
        .context = context,
        .identity = identity,
        .shape = shape_of_object(context->pool, identity, context->options->crds, live),
        .live = live};
    return comparison;
}

Place comparison_root(const Comparison *comparison, const Value *desired)
{
    return (Place){
        .shape = comparison->shape,
        .desired = desired,
        .live = comparison->live,
        .copied = comparison->context->desired_is_complete,
    };
}

void comparison_run(Comparison *comparison, Value desired)
{
    Place root = comparison_root(comparison, &desired);
    desired = comparison->desired = desired_conform(comparison, &root);
    compare_place(comparison, &root);
    report_edited_places(comparison);
    if (comparison->finding_count)
        withhold_unsafe_edits(comparison);
}

/* When a list is replaced whole, the cause lies in the items that the live list lacks. */
static const Trace *trace_of_new_items(Comparison *comparison, const Place *list)
{
    const Trace *trace = NULL;
    for (size_t i = 0; i < list->desired->count && i < MAX_ITEMS_TRACED; i++)
        if (find_same_item(comparison, list, &list->desired->items[i], NULL) == NOWHERE)
            trace = trace_join(comparison->pool, trace,
                               value_deep_trace(comparison->pool, list->desired->items[i]));
    return trace;
}

static const Trace *trace_of_desired(Comparison *comparison, const Place *place)
{
    Value desired = *place->desired;
    const Trace *own = value_trace(comparison->pool, desired);
    if (desired.kind == VALUE_LIST && !is_unset(desired) && !desired.source && place->live) {
        const Trace *items = trace_of_new_items(comparison, place);
        own = trace_has_field(items) ? items : own;
    }
    /* For a whole container, the field that switched it on explains more than all those in it. */
    if (trace_has_field(own) &&
        (is_unset(desired) || desired.depth > 1 || desired.kind == VALUE_LIST))
        return own;
    return value_deep_trace(comparison->pool, desired);
}

const Trace *deciding_fields(Comparison *comparison, const Place *place)
{
    const Trace *trace = place->desired ? trace_of_desired(comparison, place) : NULL;
    for (place = place->parent; !trace_has_field(trace) && place; place = place->parent)
        trace = place->desired ? value_trace(comparison->pool, *place->desired) : NULL;
    return trace;
}

static json_t *because_of(Comparison *comparison, const Place *place)
{
    return trace_paths(comparison->pool, deciding_fields(comparison, place));
}

static void apply_immutability(const Comparison *comparison, Finding *finding)
{
    unsigned flags = place_inherited_flags(finding->place);
    bool is_frozen = json_is_true(field_of(comparison->live, "immutable")) &&
                     !place_within(finding->place, &metadata_map_shape);
    if (flags & FIELD_IMMUTABLE_STORAGE)
        withhold_immutable(
            finding, same_text(comparison->identity.kind, "PersistentVolumeClaim")
                         ? "a claim cannot change this; move its data to a new one"
                         : "this field cannot change, and recreating the object could lose data");
    else if (((flags & FIELD_IMMUTABLE) && !may_change_in_job(comparison, finding)) || is_frozen)
        withhold(finding, REMEDY_RECREATE, "this field cannot change once the object exists");
}

/* A waiver for a manager's edits also hides what the resource asks for later, so the note says so.
 */
static void note_waived(Comparison *comparison, const Place *place, const Waiver *waiver)
{
    Pool *pool = comparison->pool;
    bool hides_request = waiver->manager && is_set_by_resource(comparison, place);
    Note note = {NOTE_WAIVED, place_path(pool, place), waiver->reason,
                 rules_position_of(&comparison->context->rules, waiver) + 1,
                 hides_request ? because_of(comparison, place) : NULL};
    *ADD_TO(pool, comparison->notes) = note;
}

bool note_if_waived(Comparison *comparison, const Place *place)
{
    const Waiver *waiver = rules_waiver(&comparison->context->rules, comparison->identity, place,
                                        managers_of(comparison, place));
    if (waiver && waiver->origin == WAIVER_OF_USER)
        note_waived(comparison, place, waiver);
    if (waiver && waiver->origin == WAIVER_ADMITTED)
        add_note(comparison, place, NOTE_ADMITTED, waiver->reason);
    return waiver != NULL;
}

Finding *add_finding(Comparison *comparison, const Place *place, FindingType type)
{
    if (note_if_waived(comparison, place))
        return NULL;
    const CompareContext *context = comparison->context;
    const char *why = context->why_dismissed
                          ? context->why_dismissed(comparison, place, context->dismissal_context)
                          : NULL;
    if (why) {
        add_note(comparison, place, NOTE_UNCHECKED, why);
        return NULL;
    }
    Basis basis = basis_of(comparison, place);
    return counts_as_drift(comparison, place, basis, managers_of(comparison, place))
               ? record_finding(comparison, place, type, basis)
               : NULL;
}

Finding *record_finding(Comparison *comparison, const Place *place, FindingType type, Basis basis)
{
    Pool *pool = comparison->pool;
    const json_t *managers = managers_of(comparison, place);
    Finding *finding = NEW(pool, Finding);
    *finding = (Finding){.type = type,
                         .basis = basis,
                         .place = place_keep(pool, place),
                         .because = because_of(comparison, place),
                         .actual = place->live,
                         .manager = likeliest_manager(comparison, managers)};
    if (place->desired && !is_unset(*place->desired))
        finding->expected = desired_json(comparison, place).json;
    apply_immutability(comparison, finding);
    secrets_collect(comparison, place, finding->expected);
    *PUSH(pool, comparison->findings, comparison->finding_count) = finding;
    return finding;
}

void add_edit(Comparison *comparison, Finding *finding, Edit edit)
{
    if (!finding)
        return;
    edit.place = place_keep(comparison->pool, edit.place);
    edit.finding = finding;
    edit.sequence = comparison->edit_count;
    *PUSH(comparison->pool, comparison->edits, comparison->edit_count) = edit;
}

void withhold(Finding *finding, Remedy remedy, const char *message)
{
    if (finding && remedy > finding->remedy) {
        finding->remedy = remedy;
        finding->message = message;
        finding->is_immutable = remedy == REMEDY_RECREATE;
    }
}

void withhold_immutable(Finding *finding, const char *message)
{
    withhold(finding, REMEDY_MANUAL, message);
    if (finding)
        finding->is_immutable = true;
}

void edit_to_desired(Comparison *comparison, Finding *finding, const Place *place)
{
    Rendering rendering = desired_json(comparison, place);
    if (rendering.unknown_reason)
        withhold(
            finding, REMEDY_MANUAL,
            format_text(comparison->pool, "part of it is unknown: %s", rendering.unknown_reason));
    else
        add_edit(comparison, finding, (Edit){EDIT_SET, place, rendering.json});
}

Finding *report_difference(Comparison *comparison, const Place *place)
{
    /* The server stores an empty env var with no `value`, so that is changed, not missing. */
    bool exists = place->live || (place->parent && place->parent->shape == &env_var_shape);
    Finding *finding = add_finding(comparison, place, exists ? FINDING_CHANGED : FINDING_MISSING);
    edit_to_desired(comparison, finding, place);
    return finding;
}

Finding *report_extra(Comparison *comparison, const Place *place)
{
    Finding *finding = add_finding(comparison, place, FINDING_EXTRA);
    add_edit(comparison, finding, (Edit){EDIT_REMOVE, place});
    return finding;
}

void add_note(Comparison *comparison, const Place *place, NoteType type, const char *message)
{
    Pool *pool = comparison->pool;
    add_note_to(pool, &comparison->notes, type, place_path(pool, place), message);
}

void note_unchecked(Comparison *comparison, const Place *place, const Trace *fields,
                    const char *message)
{
    add_note(comparison, place, NOTE_UNCHECKED, message);
    if (trace_has_field(fields))
        *PUSH(comparison->pool, comparison->unchecked, comparison->unchecked_count) =
            (UncheckedPlace){fields, comparison->notes.items[comparison->notes.count - 1]};
}
