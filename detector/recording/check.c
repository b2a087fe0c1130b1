/* Implements specdrift_recording_check(), which compares live objects with a recording. */
#include "check/check.h"

#include "base/document.h"
#include "base/selector.h"
#include "compare/operator.h"
#include "derive/installed.h"
#include "recording/recording.h"

typedef struct {
    RecordingCheck check;
    const specdrift_options *options;
} CheckCall;

/* A tool that sorts the keys puts "specdrift" last, which marks the end just as well. */
static bool has_its_end(const json_t *recording)
{
    const char *key, *last = NULL;
    const json_t *value;
    EACH_FIELD (key, value, recording)
        last = key;
    return json_is_true(dig(recording, "end")) &&
           is_one_of(last, (const char *[]){"end", "specdrift", NULL});
}

static void require_format(Pool *pool, const json_t *recording)
{
    Part root = part_root(pool, recording, "the recording");
    /* YAML that is cut at the end of a line is still valid, and format 1 had no mark of its end. */
    if (part_format(root, RECORDING_FORMAT) > 1 && !has_its_end(recording))
        part_fail(
            root,
            "it is cut short, since its last line, \"end: true\", is missing; record it again");
    part_allow_keys(root, (const char *[]){"specdrift", "resource", "operator", "fingerprints",
                                           "sandbox", "objects", "end", NULL});
    part_as_map(part_required(root, "sandbox"));
    part_as_text_list(part_required(root, "fingerprints"));
    Part objects = part_as_list(part_required(root, "objects"));
    for (size_t i = 0; i < json_array_size(objects.json); i++) {
        Part object = part_as_map(part_item(objects, i));
        part_required_text(object, "apiVersion");
        part_required_text(object, "kind");
        part_required_text(part_as_map(part_required(object, "metadata")), "name");
    }
}

/* ---- Whether the recording still speaks of this resource ---- */

/* Format 1, and a recording that is not masked, have the fingerprint with the secrets in it. */
static json_t *fingerprints_now(Pool *pool, const RecordingCheck *check, const json_t *object)
{
    return pack(pool, "[ss]", fingerprint_of(pool, object),
                fingerprint_without_secrets(pool, object, dig(check->recording, "objects")));
}

static const char *changed_spec(Pool *pool, const RecordingCheck *check)
{
    const json_t *recording = check->recording, *fingerprint;
    const json_t *now = fingerprints_now(pool, check, check->resource);
    bool is_same = false;
    EACH_ITEM (fingerprint, now)
        is_same |= has_text_item(dig(recording, "fingerprints"), json_string_value(fingerprint));
    if (!is_same)
        return "its spec has changed since it was recorded";
    const json_t *generation = dig(recording, "sandbox.generation");
    if (generation &&
        same_json(dig(recording, "sandbox.uid"), dig(check->resource, "metadata.uid")) &&
        !same_json(generation, dig(check->resource, "metadata.generation")))
        return "a secret in its spec may have changed since it was recorded";
    return NULL;
}

static const char *changed_input(Pool *pool, const RecordingCheck *check)
{
    const json_t *input;
    EACH_ITEM (input, dig(check->recording, "sandbox.inputs")) {
        const char *namespace = text_at(input, "namespace");
        Identity identity = {text_at(input, "apiVersion"), text_at(input, "kind"),
                             *namespace ? namespace : NULL, text_at(input, "name")};
        const json_t *live = find_matching(check->live, identity);
        const char *recorded = dig_text(input, "fingerprint");
        const char *version = dig_text(input, "resourceVersion");
        if (live && ((recorded && !has_text_item(fingerprints_now(pool, check, live), recorded)) ||
                     (version && !same_text(version, dig_text(live, "metadata.resourceVersion")))))
            return format_text(
                pool, "the %s %s, which the operator reads, has changed since it was recorded",
                identity.kind, identity.name);
    }
    return NULL;
}

static bool is_found_by(const json_t *search, const json_t *object)
{
    const char *namespace = text_at(search, "namespace"), *name = dig_text(search, "name");
    Identity identity = {text_at(search, "apiVersion"), text_at(search, "kind"),
                         *namespace ? namespace : NULL, name ? name : identity_of(object).name};
    return identity_matches(identity, object) &&
           matches_selector(object, text_at(search, "selector"));
}

static const char *new_input(Pool *pool, const RecordingCheck *check)
{
    const json_t *search, *object;
    EACH_ITEM (search, dig(check->recording, "sandbox.sought"))
        EACH_ITEM (object, check->live) {
            Identity identity = identity_of(object);
            if (is_found_by(search, object) && !is_owned_by(object, check->resource) &&
                !has_text_item(dig(search, "found"), identity.name) &&
                !find_named(dig(check->recording, "objects"), identity))
                return format_text(
                    pool, "the %s %s, which the operator looks for, is new since it was recorded",
                    identity.kind, identity.name);
        }
    return NULL;
}

static bool still_finds(const RecordingCheck *check, const json_t *search, const char *name)
{
    const json_t *object;
    EACH_ITEM (object, check->live)
        if (same_text(identity_of(object).name, name) && is_found_by(search, object))
            return true;
    return false;
}

/* Few auditors may list Secrets, so one that is not among the objects may still be there. */
static const char *lost_input(Pool *pool, const RecordingCheck *check)
{
    const json_t *search, *input;
    EACH_ITEM (search, dig(check->recording, "sandbox.sought"))
        EACH_ITEM (input, dig(check->recording, "sandbox.inputs")) {
            const char *kind = text_at(input, "kind"), *name = text_at(input, "name");
            if (same_text(kind, dig_text(search, "kind")) && !same_text(kind, "Secret") &&
                has_text_item(dig(search, "found"), name) && !still_finds(check, search, name))
                return format_text(
                    pool, "the %s %s, which the operator had read, is no longer found", kind, name);
        }
    return NULL;
}

/* The sandbox lacked an object that the live ones use, so the operator derived something else. */
static const char *needed_input(Pool *pool, const RecordingCheck *check)
{
    const json_t *name, *object;
    const json_t *recorded = dig(check->recording, "objects");
    EACH_ITEM (name, dig(check->recording, "sandbox.lacked")) {
        const char *quoted = encode_json(pool, name);
        if (!json_is_string(name) || strstr(encode_json(pool, recorded), quoted))
            continue;
        EACH_ITEM (object, check->live)
            if (is_owned_by(object, check->resource) && dig(object, "spec") &&
                strstr(encode_json(pool, dig(object, "spec")), quoted))
                return format_text(pool, "it names %s, which could not be read for the sandbox",
                                   quoted);
    }
    return NULL;
}

static const char *why_unusable(Pool *pool, const RecordingCheck *check,
                                const specdrift_options *options)
{
    const json_t *recording = check->recording;
    const char *reason = changed_spec(pool, check);
    if (reason)
        return reason;
    if (!json_array_size(dig(recording, "objects")))
        return "the operator derived nothing for it in the sandbox";
    reason = changed_input(pool, check);
    reason = reason ? reason : new_input(pool, check);
    if (!reason && options->complete)
        reason = lost_input(pool, check);
    return reason ? reason : needed_input(pool, check);
}

/* ---- Comparing ---- */

/* The operator may have another name in the cluster. There it is who set the owner references. */
static void add_managers(CompareContext *context, const RecordingCheck *check)
{
    const json_t *manager, *recorded;
    EACH_ITEM (manager, dig(check->recording, "sandbox.managers"))
        append(context->pool, context->managers, json_is_string(manager) ? manager : NULL);
    EACH_ITEM (recorded, dig(check->recording, "objects"))
        learn_operator_from(context, find_matching(check->live, identity_of(recorded)));
}

/* Of a Secret in a cluster only the metadata is read, which does not have its type. */
static const json_t *comparable_part(Pool *pool, const json_t *recorded, const json_t *live)
{
    if (!live || !same_text(dig_text(recorded, "kind"), "Secret") || dig(live, "type"))
        return recorded;
    json_t *secret = deep_copy(pool, recorded);
    json_object_del(secret, "type");
    json_object_del(secret, "immutable");
    return secret;
}

static json_t *desired_objects(ReportBuilder *builder, const RecordingCheck *check)
{
    Pool *pool = builder->context.pool;
    json_t *desired = new_array(pool);
    const json_t *objects =
        with_secrets_restored(pool, dig(check->recording, "objects"), check->resource);
    const json_t *recorded;
    EACH_ITEM (recorded, objects) {
        const json_t *live = find_matching(check->live, identity_of(recorded));
        /* A Secret's placeholder may stand for a real value of many lines, such as a certificate.
         */
        if (!has_secret(dig(check->recording, "sandbox.inputs")))
            recorded = with_marks_confined(pool, recorded, live);
        if (live || builder->context.options->complete)
            append(pool, desired, comparable_part(pool, recorded, live));
        else
            report_add_unread(builder, identity_of(recorded), false,
                              "it is not among the objects given; with --complete it is missing");
    }
    return desired;
}

static json_t *live_objects(Pool *pool, const RecordingCheck *check)
{
    json_t *objects = new_array(pool);
    const json_t *object;
    EACH_ITEM (object, check->live)
        if (!is_history_kind(dig_text(object, "kind")) &&
            !find_named(dig(check->recording, "sandbox.inputs"), identity_of(object)))
            append(pool, objects, object);
    return objects;
}

static const char *lacked_kind_in_words(Pool *pool, const json_t *sandbox)
{
    const char *kind = dig_text(sandbox, "lackedKind");
    return kind ? format_text(pool,
                              "the operator writes %s, which the sandbox lacks, and may have "
                              "stopped there; give their CRD with --crd",
                              kind)
                : NULL;
}

static void note_unchecked_kinds(ReportBuilder *builder, const json_t *recording)
{
    Pool *pool = builder->context.pool;
    const json_t *kind;
    EACH_ITEM (kind, dig(recording, "sandbox.uncheckedKinds"))
        if (json_is_string(kind))
            add_note_to(pool, &builder->report.notes, NOTE_UNCHECKED, "",
                        format_text(pool,
                                    "the operator also makes a %s, outside the namespace or "
                                    "under another name in each run",
                                    json_string_value(kind)));
    const char *lacked = lacked_kind_in_words(pool, dig(recording, "sandbox"));
    if (lacked)
        add_note_to(pool, &builder->report.notes, NOTE_UNCHECKED, "", lacked);
}

void compare_with_recording(ReportBuilder *builder, const RecordingCheck *check)
{
    static const char *const harmless[] = {VARIES_REASON, HISTORY_REASON, ORDER_REASON,
                                           COUNTER_REASON, NULL};
    CompareContext *context = &builder->context;
    context->why_dismissed = why_noise;
    context->harmless_reasons = harmless;
    context->dismissal_context = check;
    learn_secrets_of_spec(context, dig(check->resource, "spec"));
    add_managers(context, check);
    note_unchecked_kinds(builder, check->recording);
    compare_sets_into(builder, &(SetInput){check->resource, desired_objects(builder, check),
                                           live_objects(context->pool, check), context->options,
                                           value_from_recorded, .follows_nested = true});
}

/* Completes the sentence "it differs from a fresh run, but ...". NULL if the run lacked nothing. */
static const char *what_run_lacked(Pool *pool, const json_t *sandbox)
{
    const char *unread = json_string_value(json_array_get(dig(sandbox, "unread"), 0));
    if (unread)
        return format_text(pool,
                           "the operator reads %s, which could not be read for the sandbox; if the "
                           "files hold all, give --complete",
                           unread);
    if (dig_text(sandbox, "placeholderFor"))
        return format_text(pool,
                           "the operator had a placeholder for %s; for the real data, audit with "
                           "--read-secrets",
                           dig_text(sandbox, "placeholderFor"));
    return lacked_kind_in_words(pool, sandbox);
}

/* Objects that agree with a run are right, even if that run lacked an input. */
static const char *why_differences_prove_nothing(Pool *pool, const RecordingCheck *check,
                                                 const specdrift_options *options)
{
    const char *lack = what_run_lacked(pool, dig(check->recording, "sandbox"));
    if (!lack)
        return NULL;
    ReportBuilder *trial = report_builder_new(pool, check->resource, options);
    compare_with_recording(trial, check);
    return trial->report.needs_updating
               ? format_text(pool, "it differs from a fresh run, but %s", lack)
               : NULL;
}

static ReportBuilder *check_job(Pool *pool, const void *context)
{
    const CheckCall *call = context;
    RecordingCheck *check = NEW(pool, RecordingCheck);
    *check = call->check;
    identity_require(pool, check->resource, "the resource");
    require_format(pool, check->recording);
    const specdrift_options *options = checked_options(pool, call->options);
    ReportBuilder *builder = report_builder_new(pool, check->resource, options);
    const json_t *deployment = take_operator(pool, check);
    const char *unusable = why_unusable(pool, check, options);
    unusable = unusable ? unusable : why_other_operator(pool, check->recording, deployment);
    unusable = unusable ? unusable : why_differences_prove_nothing(pool, check, options);
    report_note_stopped_operator(builder, has_no_pod(deployment) ? deployment : NULL);
    if (dig(check->resource, "metadata.deletionTimestamp")) {
        report_conclude_early(builder, VERDICT_SKIPPED, "it is being deleted");
    } else if (unusable) {
        add_note_to(pool, &builder->report.notes, NOTE_UNCHECKED, "", unusable);
        report_conclude_early(builder, VERDICT_UNCHECKED, unusable);
    } else if (dig(check->recording, "sandbox.edit")) {
        predict_with_recording(builder, check);
    } else {
        compare_with_recording(builder, check);
    }
    return builder;
}

specdrift_status check_with_recording(Report **out, const json_t *recording, const json_t *resource,
                                      const json_t *objects, const specdrift_options *options,
                                      specdrift_error *error)
{
    return report_run(out, check_job, &(CheckCall){{recording, resource, objects}, options}, error);
}

specdrift_status specdrift_recording_check(specdrift_report **out, const json_t *recording,
                                           const json_t *resource, const json_t *objects,
                                           const specdrift_options *options, specdrift_error *error)
{
    return report_publish(
        out, check_with_recording(out, recording, resource, objects, options, error), error);
}
