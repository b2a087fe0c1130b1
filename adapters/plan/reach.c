/*
 * Finds the places that an edit may change although no finding says so. It derives the objects
 * before and after the edit, and follows the edited fields into what cannot be checked.
 */
#include "plan/internal.h"

#include "check/derived_objects.h"
#include "check/report_builder.h"
#include "compare/desired.h"
#include "kinds/rollouts.h"
#include "kinds/shape.h"
#include "recording/recording.h"

#define CANNOT_CHECK "its value cannot be checked"
#define THROUGH_STATUS "it is made from the resource's status, which the operator may rewrite"
#define CHECKSUM "it may be a checksum of settings that change"

typedef struct {
    const ResourceEdit *edit;
    const Inspection *before; /* If nothing was compared before the edit, the same as `after`. */
    const Inspection *after;
    specdrift_options options;
} Call;

typedef struct {
    Derivation *derivation;
    DerivedObjects objects;
    const bool *superseded;
} Side;

typedef struct {
    Pool *pool;
    const Call *call;
    ReportBuilder *builder;
    json_t *explained;    /* The edited fields that some derived value follows. */
    ReportObject *object; /* The report's part for the object at hand. */
    bool moves_address;   /* An object that gives the installation its address changes. */
    bool moves_settings;
} Reach;

static bool overlap(const char *a, const char *b)
{
    return !*a || !*b || path_is_within(a, b) || path_is_within(b, a);
}

static json_t *edited_among(const Reach *reach, const json_t *paths)
{
    json_t *fields = new_array(reach->pool);
    const json_t *field, *path;
    EACH_ITEM (field, reach->call->edit->fields)
        EACH_ITEM (path, paths)
            if (overlap(json_string_value(field), json_string_value(path)) &&
                !has_item(fields, field))
                append(reach->pool, fields, field);
    return fields;
}

static json_t *edited_behind(const Reach *reach, Value before, Value after)
{
    Pool *pool = reach->pool;
    const Trace *trace =
        trace_join(pool, value_deep_trace(pool, before), value_deep_trace(pool, after));
    return edited_among(reach, trace_paths(pool, trace));
}

/* Whether a finding of the edit covers the place, or with `is_new` false an old one or a note. */
static bool is_covered(const Reach *reach, const char *path, bool is_new)
{
    EACH_IN (finding, reach->object->findings)
        if (finding->is_existing != is_new && overlap(path, finding->path))
            return true;
    EACH_IN (note, reach->object->notes)
        if (!is_new && overlap(path, note->path))
            return true;
    return false;
}

/* With no object at hand, it is about the whole resource. */
static void may_change(const Reach *reach, const char *path, json_t *fields, const char *message)
{
    add_possible_change(
        reach->call->after->report, reach->object,
        (PossibleChange){path, json_array_size(fields) ? fields : reach->call->edit->fields,
                         message});
}

/* ---- Values that stay the same, but that the operator may then rewrite ---- */

static bool holds_edited_text(const Reach *reach, const char *text)
{
    const json_t *field;
    EACH_ITEM (field, reach->call->edit->fields) {
        const char *old = text_at(reach->call->edit->live, json_string_value(field));
        if (strlen(old) > 2 && strstr(text, old))
            return true;
    }
    return false;
}

/* No spec says what a status is made of. An address follows the Ingress, and a copy its field. */
static bool follows_status(const Reach *reach, Value value)
{
    const Trace *trace = value_deep_trace(reach->pool, value);
    const json_t *paths =
        trace && (trace->origins & ORIGIN_CLUSTER) ? trace_paths(reach->pool, trace) : NULL;
    const json_t *path;
    EACH_ITEM (path, paths) {
        const char *text = text_at(reach->call->edit->live, json_string_value(path));
        if (starts_with(json_string_value(path), "status.") &&
            (holds_edited_text(reach, text) || (reach->moves_address && strstr(text, "://"))))
            return true;
    }
    return false;
}

static void visit_unchanged(const Reach *reach, const Place *place, Value value)
{
    const char *path = place_path(reach->pool, place);
    bool is_checksum = !is_settled(value) && reach->moves_settings &&
                       path_is_within(path, "spec.template.metadata.annotations") && place->key &&
                       is_history_name(place->key);
    if (is_checksum)
        may_change(reach, path, NULL, CHECKSUM);
    else if (follows_status(reach, value) && !is_covered(reach, path, true))
        may_change(reach, path, NULL, THROUGH_STATUS);
}

/* ---- Walking both desired objects ---- */

static void visit(const Reach *reach, const Place *place, Value before);

static Value stated(const Value *value)
{
    return value && !is_unset(*value) ? *value : NULL_VALUE;
}

static void visit_members(const Reach *reach, const Place *place, Value before, Value after)
{
    for (size_t i = 0; i < after.count; i++) {
        const Member *member = &after.members[i];
        Place child = place_of_member(place, member->key, &member->value, NULL);
        const Value *old = value_member(before, member->key);
        visit(reach, &child, old ? *old : NULL_VALUE);
    }
    for (size_t i = 0; i < before.count; i++) {
        Place child = place_of_member(place, before.members[i].key, NULL, NULL);
        if (!value_member(after, child.key))
            visit(reach, &child, before.members[i].value);
    }
}

static const char *key_of_item(const Reach *reach, const Place *list, Value item)
{
    bool is_keyed = list->shape->kind == SHAPE_KEYED;
    return is_keyed ? desired_entry_key(reach->pool, list->shape, item) : NULL;
}

/* Items pair by key. Those that have none pair in their order. */
static const Value *twin_of(const Reach *reach, const Place *place, Value own, size_t index,
                            Value other)
{
    const char *key = key_of_item(reach, place, own.items[index]);
    size_t earlier = 0;
    for (size_t i = 0; !key && i < index; i++)
        earlier += !is_unset(own.items[i]) && !key_of_item(reach, place, own.items[i]);
    for (size_t i = 0; i < other.count; i++) {
        const char *other_key = key_of_item(reach, place, other.items[i]);
        if (!is_unset(other.items[i]) &&
            (key ? same_text(key, other_key) : !other_key && !earlier--))
            return &other.items[i];
    }
    return NULL;
}

static void visit_items(const Reach *reach, const Place *place, Value before, Value after)
{
    for (size_t i = 0; i < after.count; i++) {
        if (is_unset(after.items[i]))
            continue;
        Place child = place_of_item(place, key_of_item(reach, place, after.items[i]), i,
                                    &after.items[i], NULL);
        visit(reach, &child, stated(twin_of(reach, place, after, i, before)));
    }
    for (size_t i = 0; i < before.count; i++) {
        Place child =
            place_of_item(place, key_of_item(reach, place, before.items[i]), i, NULL, NULL);
        if (!is_unset(before.items[i]) && !twin_of(reach, place, before, i, after))
            visit(reach, &child, before.items[i]);
    }
}

static void visit_leaf(const Reach *reach, const Place *place, Value before, Value after)
{
    Value old = stated(&before), new = stated(&after);
    bool is_known = is_settled(old) && is_settled(new);
    if (is_known && value_equal(old, new)) {
        visit_unchanged(reach, place, new);
        return;
    }
    json_t *fields = edited_behind(reach, before, after);
    if (!is_known && !json_array_size(fields) && old.kind == new.kind &&
        is_settled(old) == is_settled(new)) {
        visit_unchanged(reach, place, new);
        return;
    }
    json_array_extend(reach->explained, fields);
    /* A known value with neither a finding nor a note is one that the live object has already. */
    const char *path = place_path(reach->pool, place);
    if (!is_covered(reach, path, true) && (!is_settled(new) || is_covered(reach, path, false)))
        may_change(reach, path, fields, CANNOT_CHECK);
}

static void visit(const Reach *reach, const Place *place, Value before)
{
    Value after = place->desired ? *place->desired : NULL_VALUE;
    if (is_unset(before) && is_unset(after))
        return;
    bool is_alike =
        stated(&before).kind == stated(&after).kind && is_settled(before) && is_settled(after);
    if (is_alike && after.kind == VALUE_MAP)
        visit_members(reach, place, before, after);
    else if (is_alike && after.kind == VALUE_LIST)
        visit_items(reach, place, before, after);
    else
        visit_leaf(reach, place, before, after);
}

/* ---- Objects ---- */

static Derivation *derivation_for(Pool *pool, const CheckInput *input,
                                  const specdrift_options *options)
{
    Derivation *derivation = derivation_start(pool, input->operator_->spec, input->resource,
                                              input->objects, checked_options(pool, options));
    derivation_detect_release(derivation);
    return derivation;
}

static Side side_of(Pool *pool, const CheckInput *input, const specdrift_options *options)
{
    Derivation *derivation = derivation_for(pool, input, options);
    DerivedObjects objects = derive_objects(derivation);
    return (Side){derivation, objects, find_superseded(pool, objects)};
}

static const DerivedObject *same_object_in(const Side *side, const DerivedObject *object)
{
    for (size_t i = 0; i < side->objects.count; i++) {
        const DerivedObject *other = &side->objects.items[i];
        if (!side->superseded[i] && same_text(other->identity.kind, object->identity.kind) &&
            (object->identity.name ? same_text(other->identity.name, object->identity.name)
                                   : other->template == object->template))
            return other;
    }
    return NULL;
}

static ReportObject *part_for(const Reach *reach, const DerivedObject *object)
{
    Identity identity = object->live ? identity_of(object->live) : object->identity;
    EACH_IN (part, reach->call->after->report->objects)
        if (same_text(part->identity.kind, identity.kind) &&
            same_text(part->identity.name, identity.name ? identity.name : ""))
            return part;
    return NULL;
}

static Value body_of(const Side *side, const DerivedObject *object, Comparison *comparison)
{
    Value body = derive_body(side->derivation, object);
    Place root = comparison_root(comparison, &body);
    return desired_conform(comparison, &root);
}

static void visit_object(Reach *reach, const Side *before, const Side *after,
                         const DerivedObject *object)
{
    const DerivedObject *old = same_object_in(before, object);
    Value was_wanted = old ? old->wanted : value_bool(false);
    json_t *fields = edited_behind(reach, was_wanted, object->wanted);
    if (!(reach->object = part_for(reach, object)))
        return;
    if (is_true(was_wanted) && is_true(object->wanted)) {
        Comparison *comparison = comparison_new(&reach->builder->context, object->identity, NULL);
        Value body = body_of(after, object, comparison);
        Place root = comparison_root(comparison, &body);
        visit(reach, &root, body_of(before, old, comparison));
        return;
    }
    bool is_undecided = object->wanted.kind != VALUE_BOOL;
    bool differs =
        was_wanted.kind != object->wanted.kind ||
        (is_undecided ? json_array_size(fields) > 0 : was_wanted.boolean != object->wanted.boolean);
    if (differs)
        json_array_extend(reach->explained, fields);
    if (differs && !is_covered(reach, "", true) && is_covered(reach, "", false))
        may_change(reach, "", fields, "whether it comes, goes or changes cannot be checked");
}

static bool has_changing(const Report *report, const char *const *kinds)
{
    EACH_IN (object, report->objects) {
        if (!is_one_of(object->identity.kind, kinds))
            continue;
        if (object->may_change.count)
            return true;
        EACH_IN (finding, object->findings)
            if (!finding->is_existing && !path_is_within(finding->path, "metadata"))
                return true;
    }
    return false;
}

/* Workloads come last, since they may hold a checksum or the address of the others. */
static void visit_objects(Reach *reach, const Side *before, const Side *after, bool workloads)
{
    const Report *report = reach->call->after->report;
    reach->moves_address = has_changing(report, (const char *[]){"Ingress", "Route", NULL});
    reach->moves_settings = has_changing(report, (const char *[]){"ConfigMap", "Secret", NULL});
    for (size_t i = 0; i < after->objects.count; i++)
        if (!after->superseded[i] &&
            is_workload_kind(after->objects.items[i].identity.kind) == workloads)
            visit_object(reach, before, after, &after->objects.items[i]);
}

/* ---- Fields that the spec does not follow ---- */

static void add_unfollowed_fields(const Reach *reach, const Side *side)
{
    Clauses unchecked = side->derivation->spec->unchecked;
    for (const Clause *clause = unchecked.items; clause != unchecked.items + unchecked.count;
         clause++) {
        const char *path = copy_bytes(reach->pool, clause->field, strcspn(clause->field, "["));
        json_t *fields = edited_among(reach, pack(reach->pool, "[s]", path));
        if (json_array_size(fields) &&
            is_true(derivation_test(side->derivation, clause->condition)))
            may_change(reach, "", fields,
                       clause->text ? clause->text
                                    : "the spec does not follow all that this field decides");
    }
}

static bool is_listed(Clauses clauses, const char *field)
{
    for (size_t i = 0; i < clauses.count; i++)
        if (path_is_within(field, clauses.items[i].field))
            return true;
    return false;
}

/* A key that needs quotes, such as spec["log-level"], is not among the words after dots. */
static bool is_named_in(Pool *pool, const json_t *words, const char *field)
{
    const char *name = starts_with(field, "spec.") ? strrchr(field, '.') + 1 : "";
    return json_object_get(words, copy_bytes(pool, name, strcspn(name, "[")));
}

/* A spec that describes someone else's operator may lag behind it. */
static void add_unknown_fields(const Reach *reach, const specdrift_spec *spec)
{
    Pool *pool = reach->pool;
    const json_t *words = words_after_dots(pool, specdrift_spec_document(spec)), *each;
    EACH_ITEM (each, spec->trusts_operator ? reach->call->edit->fields : NULL) {
        const char *field = json_string_value(each);
        if (path_is_within(field, "spec") && !has_item(reach->explained, each) &&
            !is_named_in(pool, words, field) && !is_listed(spec->ignored, field) &&
            !is_listed(spec->unchecked, field))
            may_change(reach, "", pack(pool, "[O]", each), "the spec does not know this field");
    }
}

/* restartsPods speaks of a patch, but the operator also makes the changes that have none. */
static bool restarts_with_no_patch(const ReportObject *object, const json_t *live)
{
    if (!is_workload_kind(object->identity.kind) || object->restarts_pods)
        return false;
    EACH_IN (finding, object->findings)
        if (!finding->is_existing &&
            (object->action == ACTION_RECREATE ||
             (path_is_within(finding->path, "spec.template") && replaces_pods_at_once(live))))
            return true;
    return false;
}

static void mark_restarts(const Reach *reach, const Side *side)
{
    for (size_t i = 0; i < side->objects.count; i++) {
        const DerivedObject *object = &side->objects.items[i];
        ReportObject *part = object->live && !side->superseded[i] ? part_for(reach, object) : NULL;
        if (!part)
            continue;
        part->may_restart_pods |= restarts_with_no_patch(part, object->live);
        part->may_lose_data |=
            part->may_restart_pods && derive_restart_loses_data(side->derivation, object);
    }
}

static void reach_job(Pool *pool, void *context)
{
    const Call *call = context;
    const CheckInput *input = &call->after->input;
    Reach reach = {pool, call,
                   report_builder_new(pool, input->resource, checked_options(pool, &call->options)),
                   new_array(pool)};
    Side before = side_of(pool, &call->before->input, &call->options);
    Side after = side_of(pool, input, &call->options);
    visit_objects(&reach, &before, &after, false);
    visit_objects(&reach, &before, &after, true);
    reach.object = NULL;
    add_unfollowed_fields(&reach, &before);
    add_unfollowed_fields(&reach, &after);
    add_unknown_fields(&reach, input->operator_->spec);
    mark_restarts(&reach, &before);
}

void add_reach(const Inventory *inventory, const ResourceEdit *edit, const Inspection *before,
               const Inspection *after)
{
    if (!was_compared(after->report))
        return;
    const json_t *input;
    EACH_ITEM (input, edit->inputs)
        add_changed_input(after->report, input);
    Call call = {edit, was_compared(before->report) ? before : after, after,
                 inspection_options(after, inventory)};
    if (pool_run(reach_job, &call, NULL) != SPECDRIFT_OK)
        add_possible_change(
            after->report, NULL,
            (PossibleChange){"", edit->fields, "the spec could not be followed through the edit"});
}

typedef struct {
    const CheckInput *input;
    specdrift_options options;
    const json_t *workload;
} DataQuestion;

static json_t *data_job(Pool *pool, const void *context)
{
    const DataQuestion *question = context;
    Side side = side_of(pool, question->input, &question->options);
    for (size_t i = 0; i < side.objects.count; i++) {
        const DerivedObject *object = &side.objects.items[i];
        if (object->live && !side.superseded[i] &&
            identity_matches(identity_of(object->live), question->workload))
            return json_boolean(derive_restart_loses_data(side.derivation, object));
    }
    return json_false();
}

bool pods_hold_data(const Inventory *inventory, const CheckInput *input, const json_t *workload)
{
    json_t *answer = NULL;
    DataQuestion question = {input, inventory_options(inventory, input->operator_), workload};
    pool_run_json(&answer, data_job, &question, NULL);
    return !json_is_false(answer);
}
