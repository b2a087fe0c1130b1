/* Implements specdrift_check(), which compares a custom resource with its live objects. */
#include "check/check.h"

#include "check/claims.h"
#include "check/derived_objects.h"
#include "check/error_conditions.h"
#include "check/expectations.h"
#include "check/other_workloads.h"
#include "compare/desired.h"
#include "compare/safety.h"
#include "compare/secrets.h"
#include "derive/installed.h"
#include "plan/traffic.h"

typedef struct {
    Pool *pool;
    ReportBuilder *builder;
    Derivation *derivation;
    DerivedObjects objects;
    Comparison **comparisons; /* For each object; NULL where none is wanted for certain. */
} Check;

static Comparison *compare_derived(Check *check, const DerivedObject *object)
{
    const json_t *resource = check->derivation->resource;
    Value desired = derive_body(check->derivation, object);
    Identity identity = object->live ? identity_of(object->live) : object->identity;
    identity.api_version =
        identity.api_version ? identity.api_version : object->identity.api_version;
    identity.name = identity.name ? identity.name : "";
    Comparison *comparison = comparison_new(&check->builder->context, identity, object->live);
    if (!object->live) {
        /* A field of the wrong type is an error even when there is nothing to compare it with. */
        Place root = comparison_root(comparison, &desired);
        comparison->desired = desired_conform(comparison, &root);
        return comparison;
    }
    if (object->template->address.metadata_only) {
        desired = value_with(check->pool, desired, "data", (Value){.kind = VALUE_ANY});
        desired = value_with(check->pool, desired, "type", (Value){.kind = VALUE_ANY});
    }
    comparison_run(comparison, with_expectations(comparison, resource, desired));
    withhold_if_rivals(comparison, resource);
    return comparison;
}

static DataRules data_rules_of(const Check *check, const DerivedObject *object)
{
    DataRules data = {.is_in_pods = derive_restart_loses_data(check->derivation, object)};
    Value paths = derive_data_location(check->derivation, object);
    for (size_t i = 0; i < paths.count; i++) {
        Waiver location = {0};
        const char *problem = path_parse(check->pool, paths.items[i].text, &location.path);
        /* A path that is built from a value which the object lacks names nothing. */
        if (problem && paths.items[i].because)
            continue;
        if (problem)
            pool_fail(check->pool, "the spec's $dataLocation \"%s\" is not a path: %s",
                      paths.items[i].text, problem);
        waivers_add(check->pool, &data.locations, location);
    }
    return data;
}

/* No template names a left-over object, so any of its kind may be the one that made it. */
static DataRules data_rules_of_left_over(const Check *check, const json_t *live)
{
    DataRules data = {0};
    for (size_t i = 0; i < check->objects.count && !data.is_in_pods; i++) {
        DerivedObject object = check->objects.items[i];
        object.live = live;
        data.is_in_pods = same_text(object.identity.kind, dig_text(live, "kind")) &&
                          (object.frame || !object.template->range) &&
                          derive_restart_loses_data(check->derivation, &object);
    }
    return data;
}

static void add_compared(const Check *check, const DerivedObject *object, Comparison *comparison)
{
    if (comparison->finding_count)
        comparison->data = data_rules_of(check, object);
    report_add_compared(check->builder, comparison);
}

static void add_unwanted(const Check *check, const DerivedObject *object)
{
    bool has_no_owner = !dig(object->live, "metadata.ownerReferences");
    if (derivation_owns(check->derivation, object->live) ||
        (has_no_owner && check->derivation->options->strict && !check->derivation->spec->owns))
        report_add_left_over(check->builder, object->live, object->wanted.because,
                             data_rules_of(check, object));
    else
        report_add_noted(check->builder, identity_of(object->live), NOTE_FOREIGN,
                         "the resource does not ask for it, and does not own it");
}

/* If it is not known whether an object should exist, and none does, there is nothing to compare. */
static void add_undecided(const Check *check, const DerivedObject *object, Identity identity)
{
    if (object->live || has_text_item(check->derivation->options->unreadable_kinds, identity.kind))
        report_add_unread(check->builder, identity, object->live != NULL,
                          why_unknown(object->wanted));
    else
        report_add_noted(check->builder, identity, NOTE_UNCHECKED, why_unknown(object->wanted));
}

static void add_derived(const Check *check, const DerivedObject *object, Comparison *comparison)
{
    Derivation *derivation = check->derivation;
    Identity identity = object->identity;
    identity.name = identity.name ? identity.name : "";
    if (comparison && object->live)
        add_compared(check, object, comparison);
    else if (object->wanted.kind != VALUE_BOOL)
        add_undecided(check, object, identity);
    else if (object->live && object->wanted.boolean)
        report_add_unread(check->builder, identity, object->live != NULL,
                          format_text(check->pool, "it was not given as %s", identity.api_version));
    else if (object->live)
        add_unwanted(check, object);
    else if (comparison && derivation_sees_all(derivation, identity.kind))
        report_add_missing(check->builder, comparison, object->wanted.because);
    else if (object->wanted.boolean)
        report_add_unread(check->builder, identity, object->live != NULL,
                          derivation->options->complete
                              ? "it could not be read"
                              : "it is not among the objects given; if they are all that there "
                                "is, use --complete");
}

/* Whether the resource owns this object but no longer derives it. */
static bool is_left_over(const Check *check, const json_t *live, const DerivedKind *derived)
{
    Identity identity = identity_of(live);
    if (!identity.name || derived->has_unnamed || json_object_get(derived->names, identity.name))
        return false;
    bool is_derived_kind = false;
    const specdrift_spec *spec = check->derivation->spec;
    for (size_t i = 0; identity.api_version && i < spec->object_count; i++)
        is_derived_kind |= same_text(spec->objects[i].address.kind, identity.kind) &&
                           same_group(spec->objects[i].address.api_version, identity.api_version);
    return is_derived_kind && has_text_item(spec->exhaustive, identity.kind) &&
           derivation_owns(check->derivation, live) &&
           !is_claim_of_stateful_set(check->builder, live);
}

static void add_left_overs(const Check *check)
{
    DerivedKinds kinds = derived_kinds(check->pool, check->objects);
    const json_t *live;
    EACH_ITEM (live, check->derivation->objects) {
        DerivedKind derived = derived_kind_named(kinds, identity_of(live).kind);
        if (is_left_over(check, live, &derived))
            report_add_left_over(check->builder, live, trace_as_hint(check->pool, derived.because),
                                 is_workload_kind(identity_of(live).kind)
                                     ? data_rules_of_left_over(check, live)
                                     : (DataRules){0});
    }
}

static bool is_comparable(const DerivedObject *object)
{
    const char *version = identity_of(object->live).api_version;
    return is_true(object->wanted) &&
           (!version || same_text(version, object->identity.api_version));
}

static void check_objects(Check *check)
{
    DerivedObjects objects = check->objects = derive_objects(check->derivation);
    check->comparisons = NEW_ARRAY(check->pool, Comparison *, objects.count);
    const bool *superseded = find_superseded(check->pool, objects);
    for (size_t i = 0; i < objects.count; i++)
        if (!superseded[i] && is_comparable(&objects.items[i]))
            check->comparisons[i] = compare_derived(check, &objects.items[i]);
    withhold_dead_ends(check->comparisons, objects.count);
    for (size_t i = 0; i < objects.count; i++)
        if (!superseded[i])
            add_derived(check, &objects.items[i], check->comparisons[i]);
    add_left_overs(check);
    report_add_claims(check->builder);
    report_add_other_workloads(check->builder, check->derivation->resource);
}

static Trust trust_in(const Derivation *derivation)
{
    if (!derivation->spec->trusts_operator)
        return TRUST_SPEC;
    return derivation->is_unknown_release ? TRUST_UNVERIFIED : TRUST_VERIFIED;
}

static void note_unverified(ReportBuilder *builder, const Derivation *derivation)
{
    Pool *pool = derivation->pool;
    const char *cause =
        !derivation->is_unknown_release ? "some constants differ from the spec's"
        : derivation->version
            ? format_text(pool, "the spec does not know the version \"%s\"", derivation->version)
        : derivation->fits_no_release         ? "the objects fit none that the spec knows"
        : why_operator_is_unknown(derivation) ? why_operator_is_unknown(derivation)
                                              : "nothing shows which one it is";
    add_note_to(pool, &builder->report.notes, NOTE_UNVERIFIED, "",
                format_text(pool,
                            "this release of the operator is not verified (%s), so only what "
                            "the resource asks for was checked",
                            cause));
}

/* A differing constant in any object shows that the release is not verified for all of them. */
static void check_with_trust(ReportBuilder *builder, Derivation *derivation)
{
    Pool *pool = derivation->pool;
    builder->context.trust = trust_in(derivation);
    builder->context.intended = intended_places(derivation);
    find_unfollowed_fields(derivation, &builder->context);
    check_objects(&(Check){.pool = pool, .builder = builder, .derivation = derivation});
    if (builder->context.constants_differ && builder->context.trust != TRUST_UNVERIFIED) {
        builder->context.trust = TRUST_UNVERIFIED;
        report_clear_objects(builder);
        check_objects(&(Check){.pool = pool, .builder = builder, .derivation = derivation});
    }
    if (builder->context.trust == TRUST_UNVERIFIED)
        note_unverified(builder, derivation);
}

/* An operator that says that it cannot apply the resource has left the objects alone on purpose. */
static EarlyVerdict heed_errors(Derivation *derivation, EarlyVerdict early)
{
    const char *error = early.verdict == VERDICT_SKIPPED ? NULL : operators_error(derivation);
    if (!error)
        return early;
    Pool *pool = derivation->pool;
    return (EarlyVerdict){VERDICT_BLOCKED,
                          early.verdict == VERDICT_BLOCKED
                              ? format_text(pool, "%s; the operator says: %s", early.reason, error)
                              : format_text(pool, "the operator cannot apply it: %s", error)};
}

static void check_by_spec(Pool *pool, ReportBuilder *builder, const CheckInput *input)
{
    const specdrift_spec *spec = input->spec;
    Derivation *derivation =
        derivation_start(pool, spec, input->resource, input->objects, builder->context.options);
    const json_t *manager;
    EACH_ITEM (manager, spec->managers)
        append(pool, builder->context.managers, new_text(pool, json_string_value(manager)));
    derivation_detect_release(derivation);
    Report *report = &builder->report;
    if (!spec->namespace && derivation->namespace)
        report->identity.namespace = derivation->namespace;
    report->spec = spec->name;
    report->release = derivation->is_unknown_release ? NULL : derivation->release;
    secrets_collect_resource(&builder->context, derivation->root);
    EarlyVerdict early = heed_errors(derivation, find_early_verdict(derivation, &report->notes));
    if (builder->context.options->audits)
        report_note_stopped_operator(builder, stopped_operator(derivation));
    if (early.verdict) {
        report_conclude_early(builder, early.verdict, early.reason);
        return;
    }
    check_with_trust(builder, derivation);
    report_conclude(builder);
}

Identity require_live_identity(const CompareContext *context, const json_t *live)
{
    Identity identity = identity_of(live);
    const char *missing = !identity.kind          ? "kind"
                          : !identity.api_version ? "apiVersion"
                          : !identity.name        ? "metadata.name"
                                                  : NULL;
    if (missing)
        pool_fail_at(context->pool, live_error_pointer(context, live), -1,
                     "a live object has no %s", missing);
    return identity;
}

static void check_by_comparator(ReportBuilder *builder, const CheckInput *input)
{
    const json_t *live;
    EACH_ITEM (live, input->objects) {
        Comparison *comparison =
            comparison_new(&builder->context, require_live_identity(&builder->context, live), live);
        Value desired = with_expectations(comparison, input->resource, NULL_VALUE);
        if (desired.kind == VALUE_MAP)
            comparison_run(comparison, desired);
        report_add_compared(builder, comparison);
    }
    report_conclude(builder);
}

ReportBuilder *check_resource(Pool *pool, const CheckInput *input)
{
    const specdrift_options *options = checked_options(pool, input->options);
    identity_require(pool, input->resource, "the resource");
    require_list(pool, input->objects, "objects");
    if (!input->spec && !options->comparator)
        pool_fail(pool, "a check needs a spec or a comparator");
    ReportBuilder *builder = report_builder_new(pool, input->resource, options);
    builder->context.live_objects = input->objects;
    if (input->spec)
        check_by_spec(pool, builder, input);
    else
        check_by_comparator(builder, input);
    return builder;
}

static ReportBuilder *check_job(Pool *pool, const void *input)
{
    return check_resource(pool, input);
}

specdrift_status check_with_spec(Report **out, const specdrift_spec *spec, const json_t *resource,
                                 const json_t *objects, const specdrift_options *options,
                                 specdrift_error *error)
{
    return report_run(out, check_job, &(CheckInput){spec, resource, objects, options}, error);
}

specdrift_status specdrift_check(specdrift_report **out, const specdrift_spec *spec,
                                 const json_t *resource, const json_t *objects,
                                 const specdrift_options *options, specdrift_error *error)
{
    return report_publish(out, check_with_spec(out, spec, resource, objects, options, error),
                          error);
}
