/* Audits fresh installations with a spec file, to find its false alarms and what it misses. */
#include "probe/internal.h"

struct Verification {
    const Operator *operator_;
    specdrift_spec *spec_file;
    /* The rest is under the probe's lock. Each map has one entry for each cause. */
    json_t *false_alarms;
    json_t *misses;
    json_t *not_judged;
    size_t audited;
};

Verification *verification_open(const Probe *probe, Failure *failure)
{
    const char *kind = text_at(probe->resource, "kind");
    const Operator *operator_ = probe->options->verified;
    if (!same_text(operator_->kind, kind) ||
        !is_in_group(text_at(probe->resource, "apiVersion"), operator_->group)) {
        failed(failure, "the spec %s is for %s of %s, and the sample is a %s", operator_->name,
               operator_->kind, operator_->group, kind);
        return NULL;
    }
    /* The trust rule would excuse what the operator wrote, and here that is the very test. */
    json_t *document = json_copy((json_t *)operator_->document);
    json_object_set(document, "trustOperator", json_false());
    specdrift_spec *spec_file;
    specdrift_error error;
    specdrift_status status = specdrift_spec_load(&spec_file, document, &error);
    json_decref(document);
    if (status != SPECDRIFT_OK) {
        failed(failure, "%s", error.message);
        return NULL;
    }
    Verification *verification = xcalloc(1, sizeof *verification);
    *verification =
        (Verification){operator_, spec_file, json_object(), json_object(), json_object()};
    return verification;
}

void verification_free(Verification *verification)
{
    if (!verification)
        return;
    specdrift_spec_free(verification->spec_file);
    json_decref(verification->false_alarms);
    json_decref(verification->misses);
    json_decref(verification->not_judged);
    free(verification);
}

/* ---- Auditing ---- */

/* Gives the report on the resource of `asking` and the derived objects of `answering`. */
static json_t *audit(const Probe *probe, const json_t *asking, const json_t *answering)
{
    const char *here = text_at(asking, "resource.metadata.namespace");
    json_t *given = without_namespace(dig(asking, "given"), here);
    json_t *resource = without_namespace(dig(asking, "resource"), here);
    json_t *objects = without_namespace(dig(answering, "managed"),
                                        text_at(answering, "resource.metadata.namespace"));
    json_object_set(dig(resource, "metadata"), "uid", dig(answering, "resource.metadata.uid"));
    json_array_extend(objects, given);
    json_array_extend(objects, probe->shared);

    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.complete = true;
    options.params = probe->verification->operator_->params;
    options.rules = probe->options->rules;
    options.crds = probe->options->sandbox.crds;
    specdrift_report *report = NULL;
    specdrift_error error;
    json_t *result = NULL;
    specdrift_status status = specdrift_check(&report, probe->verification->spec_file, resource,
                                              objects, &options, &error);
    if (status == SPECDRIFT_OK && probe->options->shows_secrets)
        result = json_deep_copy(specdrift_report_json(report));
    else if (status != SPECDRIFT_OK || specdrift_report_masked(&result, report, &error))
        result = json_pack("{ssso}", "verdict", "error", "reason", json_of_text(error.message));
    specdrift_report_free(report);
    json_decref(objects);
    json_decref(resource);
    json_decref(given);
    return result;
}

static bool has_verdict(const json_t *report, const char *verdict)
{
    return same_text(text_at(report, "verdict"), verdict);
}

static bool compares_nothing(const json_t *report)
{
    return has_verdict(report, "skipped") || has_verdict(report, "unchecked");
}

bool is_sample_compared(const Probe *probe, Failure *failure)
{
    json_t *report = audit(probe, probe->baseline, probe->baseline);
    bool ok =
        !compares_nothing(report) || failed(failure, "the spec's verdict on the sample is %s: %s",
                                            text_at(report, "verdict"), text_at(report, "reason"));
    json_decref(report);
    return ok;
}

/* An operator may refuse in silence and only derive less, or complain after it has derived all. */
static bool is_refused(const Probe *probe, const json_t *fresh)
{
    char *complaint = new_complaint(probe->baseline, fresh);
    bool has_complained = complaint;
    free(complaint);
    return has_complained ||
           lacks_objects_of(dig(fresh, "objects"), dig(probe->baseline, "objects"));
}

static bool is_false_alarm(const Probe *probe, const json_t *fresh, const json_t *report)
{
    if (has_verdict(report, "blocked"))
        return !is_refused(probe, fresh);
    return has_verdict(report, "drifted") || has_verdict(report, "error");
}

bool raises_false_alarm(Probe *probe, const json_t *fresh)
{
    if (!has_come_to_rest(fresh))
        return false;
    json_t *report = audit(probe, fresh, fresh);
    bool raises = is_false_alarm(probe, fresh, report);
    json_decref(report);
    return raises;
}

bool is_said_to_be_refused(const Probe *probe, const json_t *spec)
{
    json_t *edited = json_copy(probe->baseline), *resource = json_copy(dig(edited, "resource"));
    json_object_set(resource, "spec", (json_t *)spec);
    json_object_set_new(edited, "resource", resource);
    json_t *report = audit(probe, edited, probe->baseline);
    bool is_said = has_verdict(report, "blocked") || has_verdict(report, "skipped");
    json_decref(report);
    json_decref(edited);
    return is_said;
}

/* ---- Keeping the simplest case of each cause ---- */

static json_t *fields_set_by(const Probe *probe, const json_t *spec)
{
    json_t *names = json_array(), *field;
    EACH_ITEM (field, dig(probe->guesses, "fields")) {
        const json_t *value = value_at(spec, dig(field, "keys"));
        if (value && !json_equal(value, value_at(probe->sample, dig(field, "keys"))))
            json_array_append(names, dig(field, "name"));
    }
    return names;
}

/* It takes over `cause` and `entry`. */
static void note(Probe *probe, json_t *entries, char *cause, const json_t *fresh, json_t *entry)
{
    json_t *fields = fields_set_by(probe, dig(fresh, "spec"));
    json_object_set_new(entry, "fields", fields);
    pthread_mutex_lock(&probe->lock);
    const json_t *known = json_object_get(entries, cause);
    if (!known || json_array_size(fields) < json_array_size(dig(known, "fields")))
        json_object_set_nocheck(entries, cause, entry);
    pthread_mutex_unlock(&probe->lock);
    json_decref(entry);
    free(cause);
}

static char *place_name(const json_t *object, const json_t *finding)
{
    return xprintf("%s/%s %s", text_at(object, "kind"), text_at(object, "name"),
                   text_at(finding, "path"));
}

static json_t *place_entry(const json_t *object, const json_t *finding)
{
    return json_pack("{sOsOsO}", "kind", dig(object, "kind"), "name", dig(object, "name"), "path",
                     dig(finding, "path"));
}

/* ---- False alarms ---- */

/* It takes over `cause` and `entry`. The entry gets what the resource has beyond the sample. */
static void note_false_alarm(Probe *probe, char *cause, const json_t *fresh, json_t *entry)
{
    json_t *added = parts_not_in(dig(fresh, "spec"), probe->sample);
    json_object_set_new(entry, "with", added ? added : json_object());
    note(probe, probe->verification->false_alarms, cause, fresh, entry);
}

static void note_false_alarms(Probe *probe, const json_t *fresh, const json_t *report)
{
    if (!has_verdict(report, "drifted"))
        note_false_alarm(
            probe, xstrdup(text_at(report, "reason")), fresh,
            json_pack("{sOsO}", "type", dig(report, "verdict"), "reason", dig(report, "reason")));
    const json_t *object, *finding;
    EACH_ITEM (object, dig(report, "objects")) {
        EACH_ITEM (finding, dig(object, "findings")) {
            json_t *entry = place_entry(object, finding);
            json_object_set(entry, "type", dig(finding, "type"));
            json_object_set(entry, "expected", dig(finding, "expected"));
            json_object_set(entry, "actual", dig(finding, "actual"));
            note_false_alarm(probe, place_name(object, finding), fresh, entry);
        }
    }
}

/* ---- Misses ---- */

/* Whether one of these findings or notes is at the path, inside it or around it. */
static bool touches(const json_t *remarks, const char *path)
{
    const json_t *remark;
    EACH_ITEM (remark, remarks)
        if (path_is_within(text_at(remark, "path"), path) ||
            path_is_within(path, text_at(remark, "path")))
            return true;
    return false;
}

static bool is_reported(const json_t *report, const json_t *object, const char *path)
{
    const json_t *entry =
        find_named(dig(report, "objects"),
                   (Identity){.kind = text_at(object, "kind"), .name = text_at(object, "name")});
    return touches(dig(entry, "findings"), path) || touches(dig(entry, "notes"), path);
}

/*
 * An operator that ignored an edit from `before` to `after` would leave the objects of `before`.
 * Wherever those differ from the objects of `after`, an audit should say something.
 */
static void note_misses(Probe *probe, const json_t *before, const json_t *after)
{
    json_t *report = audit(probe, after, before);
    bool is_compared = has_verdict(report, "in-sync") || has_verdict(report, "drifted");
    json_t *differences =
        is_compared ? find_differences(probe, probe->options->rules, after, before, NULL) : NULL;
    const json_t *symptom;
    const char *place;
    EACH_FIELD (place, symptom, differences) {
        const json_t *finding = dig(symptom, "finding");
        if (!is_reported(report, symptom, text_at(finding, "path")))
            note(probe, probe->verification->misses, place_name(symptom, finding),
                 after == probe->baseline ? before : after, place_entry(symptom, finding));
    }
    json_decref(differences);
    json_decref(report);
}

/* ---- One fresh installation ---- */

static void note_audit(Probe *probe, const json_t *fresh, const json_t *report)
{
    pthread_mutex_lock(&probe->lock);
    probe->verification->audited++;
    pthread_mutex_unlock(&probe->lock);
    if (is_false_alarm(probe, fresh, report)) {
        note_false_alarms(probe, fresh, report);
    } else if (fresh != probe->baseline && has_verdict(report, "in-sync")) {
        note_misses(probe, probe->baseline, fresh);
        note_misses(probe, fresh, probe->baseline);
    }
}

/* Complaints with one cause differ in their times, and in the numbers of their trials. */
static char *without_digits(const char *text)
{
    Buffer rest = {0};
    for (; *text; text++)
        if (*text < '0' || *text > '9')
            buffer_add(&rest, text, 1);
    return buffer_take(&rest);
}

void verify(Probe *probe, const json_t *fresh)
{
    /* The server refused the resource itself, so no audit would ever see it. */
    if (dig(fresh, "invalid"))
        return;
    json_t *report = audit(probe, fresh, fresh);
    char *problem = fresh == probe->baseline ? NULL : why_unusable(probe, fresh);
    if (!problem && compares_nothing(report)) {
        note(probe, probe->verification->not_judged, xstrdup(text_at(report, "reason")), fresh,
             json_pack("{so}", "reason",
                       json_sprintf("the spec compares nothing: %s", text_at(report, "reason"))));
    } else if (!problem) {
        note_audit(probe, fresh, report);
    } else if (!has_verdict(report, "blocked") && !has_verdict(report, "skipped")) {
        note(probe, probe->verification->not_judged, without_digits(problem), fresh,
             json_pack("{so}", "reason", json_of_text(problem)));
    }
    free(problem);
    json_decref(report);
}

/* ---- The report ---- */

json_t *verification_report(const Probe *probe)
{
    const Verification *verification = probe->verification;
    return json_pack(
        "{sssIsIsososo}", "spec", verification->operator_->name, "audited",
        (json_int_t)verification->audited, "combinations", (json_int_t)probe->combinations,
        "falseAlarms", sorted_values(verification->false_alarms), "misses",
        sorted_values(verification->misses), "notJudged", sorted_values(verification->not_judged));
}
