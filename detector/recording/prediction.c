/*
 * For `plan`: tells which findings an operator really mends. The recording then has the key
 * "sandbox.edit", with what the operator did to a copy of the live objects. docs/plan.md has the
 * keys that this adds to a report. It changes no verdict, action or patch.
 */
#include "recording/recording.h"

#include "kinds/rollouts.h"

typedef struct {
    Pool *pool;
    const json_t *before;
    const json_t *after;
    const json_t *refused;
    bool has_edit; /* Otherwise a newer operator met the objects, and nothing was edited. */
} Change;

static bool has_finding_around(Pool *pool, const Comparison *comparison, const char *path,
                               bool is_exact)
{
    for (size_t i = 0; comparison && i < comparison->finding_count; i++) {
        const char *other = place_path(pool, comparison->findings[i]->place);
        if (is_exact ? same_text(path, other) : path_is_within(path, other))
            return true;
    }
    return false;
}

static const Comparison *comparison_of(const ReportBuilder *report, Identity identity)
{
    for (size_t i = 0; i < report->count; i++)
        if (same_text(report->comparisons[i]->identity.kind, identity.kind) &&
            same_text(report->comparisons[i]->identity.name, identity.name))
            return report->comparisons[i];
    return NULL;
}

/* ---- Changes in places that are unchecked, which no finding shows ---- */

/* A hash of a ConfigMap restarts the pods too, though it is never a finding. */
static bool has_new_template(const json_t *before, const json_t *after)
{
    return dig(before, "spec.template") && dig(after, "spec.template") &&
           replaces_pods_at_once(after) &&
           !same_json(dig(before, "spec.template"), dig(after, "spec.template"));
}

static bool has_new_content(Pool *pool, const json_t *before, const json_t *after)
{
    return before && after &&
           (!same_text(fingerprint_of(pool, before), fingerprint_of(pool, after)) ||
            !same_json(users_parts(pool, before), users_parts(pool, after)));
}

/* When the operator first meets the copies, it rewrites whatever it makes from a Secret's data. */
static bool may_be_due_to_placeholders(const Change *change)
{
    return !change->has_edit && has_secret(change->before);
}

static bool has_made_finding(const ReportObject *object)
{
    EACH_IN (finding, object->findings)
        if (finding->is_made)
            return true;
    return false;
}

static void put_possible_change(Pool *pool, ReportObject *object, const char *path,
                                const char *message)
{
    *ADD_TO(pool, object->may_change) = (PossibleChange){path, new_array(pool), message};
}

/* Tells whether the pods restart, given whether a finding that the operator mends restarts them. */
static bool note_unseen_change(const Change *change, ReportObject *object, const Comparison *now,
                               bool is_restart_seen)
{
    Pool *pool = change->pool;
    const json_t *before = find_named(change->before, now->identity);
    const json_t *after = find_named(change->after, now->identity);
    bool restarts = has_new_template(before, after);
    if (restarts ? is_restart_seen
                 : has_made_finding(object) || !has_new_content(pool, before, after))
        return is_restart_seen;
    if (may_be_due_to_placeholders(change)) {
        add_note_to(pool, &object->notes, NOTE_UNCHECKED, restarts ? "spec.template" : "",
                    "the operator changed it, perhaps only for the placeholders in Secrets");
        put_possible_change(
            pool, object, restarts ? "spec.template" : "",
            "the operator changed it in the sandbox, where Secrets hold placeholders");
        object->may_restart_pods = restarts;
        return false;
    }
    if (!restarts && now->finding_count)
        put_possible_change(pool, object, "", "the operator changed it, but not as it should");
    else if (!restarts)
        add_note_to(pool, &object->notes, NOTE_OPERATOR, dig(after, "data") ? "data" : "",
                    "the operator changes it, in a place that is unchecked");
    return restarts;
}

/* ---- One object ---- */

/* `now` has the findings in today's object, and `later` those that are left in the sandbox. */
static void predict_object(const Change *change, ReportObject *object, const Comparison *now,
                           const Comparison *later)
{
    Pool *pool = change->pool;
    bool changes_template = false;
    EACH_IN (finding, object->findings) {
        /* A copy that stays may give no finding, since the operator did not write the copy. */
        finding->is_made = !*finding->path && now->live
                               ? !find_named(change->after, now->identity)
                               : !has_finding_around(pool, later, finding->path, false);
        finding->is_never_made = !finding->is_made;
        changes_template |= finding->is_made && path_is_within(finding->path, "spec.template");
    }
    for (size_t i = 0; later && i < later->finding_count; i++) {
        const char *path = place_path(pool, later->findings[i]->place);
        if (!has_finding_around(pool, now, path, true))
            add_note_to(pool, &object->notes, NOTE_OPERATOR, path,
                        "after the operator's update this differs from a fresh installation");
    }
    object->restarts_pods =
        note_unseen_change(change, object, now, changes_template && object->restarts_pods);
    if (find_named(change->refused, now->identity))
        add_note_to(pool, &object->notes, NOTE_OPERATOR, "",
                    "the sandbox's server refused the operator's write");
}

/* ---- The report ---- */

/* A Job is history, so it gives no finding. Yet one that migrates or restores is worth knowing. */
static void add_new_objects(ReportBuilder *report, const Change *change, const json_t *recording)
{
    const json_t *made;
    EACH_ITEM (made, change->after) {
        Identity identity = identity_of(made);
        if (find_named(change->before, identity) || find_named(dig(recording, "objects"), identity))
            continue;
        if (change->has_edit)
            report_add_noted(report, identity, NOTE_OPERATOR, "the operator creates it");
        else
            report_add_noted(report, identity, NOTE_UNCHECKED,
                             "the operator created it, perhaps only because Jobs are not copied");
    }
}

/* The resource gets the uid that it has in the sandbox, so that it owns the copies there. */
static const ReportBuilder *check_outcome(const ReportBuilder *report, const RecordingCheck *check,
                                          const json_t *after)
{
    Pool *pool = report->context.pool;
    json_t *resource = deep_copy(pool, check->resource);
    put(pool, dig(resource, "metadata"), "uid",
        dig(find_named(after, identity_of(resource)), "metadata.uid"));
    ReportBuilder *outcome = report_builder_new(pool, resource, report->context.options);
    RecordingCheck *later = NEW(pool, RecordingCheck);
    *later = (RecordingCheck){check->recording, resource, after};
    compare_with_recording(outcome, later);
    return outcome;
}

void predict_with_recording(ReportBuilder *report, const RecordingCheck *check)
{
    Pool *pool = report->context.pool;
    const json_t *edit = dig(check->recording, "sandbox.edit");
    Change change = {pool, dig(edit, "before"), dig(edit, "after"), dig(edit, "refused"),
                     json_is_true(dig(edit, "hasEdit"))};
    if (json_is_true(dig(edit, "hasCrashed")))
        add_note_to(pool, &report->report.notes, NOTE_OPERATOR, "",
                    "the operator crashed once, and went on after a restart");
    add_new_objects(report, &change, check->recording);
    compare_with_recording(report, check);
    const ReportBuilder *outcome = check_outcome(report, check, change.after);
    for (size_t i = 0; i < report->count; i++)
        predict_object(&change, &report->report.objects.items[i], report->comparisons[i],
                       comparison_of(outcome, report->comparisons[i]->identity));
}
