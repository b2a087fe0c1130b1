/*
 * Some operators update no pod template until their application answers, and log no error. Such an
 * operator has not ignored the edit. It shows by waiting or looking for pods, and by a template
 * that no edit at all changes. Nor does it scale down then, or make the objects that come last.
 */
#include "probe/internal.h"

enum { MOST_TEST_EDITS = 6 };
#define ANY_WORKLOAD "*"

static char *key_of(const char *kind, const char *name)
{
    return xprintf("%s/%s", kind, name);
}

/* With no pods there is no application to wait for, so such an update proves nothing. */
static bool has_pods(const json_t *workload)
{
    const json_t *replicas = dig(workload, "spec.replicas");
    return dig(workload, "spec.template") && (!replicas || json_integer_value(replicas) > 0);
}

void note_updated_templates(Probe *probe, const json_t *before, const json_t *after)
{
    const json_t *object;
    EACH_ITEM (object, dig(after, "objects")) {
        const json_t *old = find_named(dig(before, "objects"), identity_of(object));
        if (!has_pods(old) || !has_pods(object) ||
            json_equal(dig(old, "spec.template"), dig(object, "spec.template")))
            continue;
        char *key = key_of(text_at(object, "kind"), text_at(object, "metadata.name"));
        pthread_mutex_lock(&probe->lock);
        json_object_set(probe->updated_templates, key, json_true());
        json_object_set(probe->updated_templates, ANY_WORKLOAD, json_true());
        pthread_mutex_unlock(&probe->lock);
        free(key);
    }
}

static bool was_updated(Probe *probe, const char *workload)
{
    pthread_mutex_lock(&probe->lock);
    bool is_known = json_object_get(probe->updated_templates, workload) != NULL;
    pthread_mutex_unlock(&probe->lock);
    return is_known;
}

/* ---- Testing whether a template is ever updated ---- */

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Of the fields that usually reach a pod and are not among `used`, the one nearest to `field`. */
static const json_t *nearest_pod_field(const Probe *probe, const char *field, const json_t *used)
{
    static const char *const words[] = {"image",    "env",      "resources", "tolerations",
                                        "selector", "affinity", "priority",  NULL};
    const json_t *nearest = NULL, *each;
    EACH_ITEM (each, dig(probe->guesses, "fields")) {
        const char *name = text_at(each, "name");
        if (name_has_word(name, words) && json_array_size(dig(each, "values")) &&
            !has_item(used, dig(each, "name")) &&
            (!nearest ||
             common_length(name, field) > common_length(text_at(nearest, "name"), field)))
            nearest = each;
    }
    return nearest;
}

/* It takes fields that --only leaves out too, so that a fault shows in a run of its field alone. */
static void make_test_edits(Worker *worker, const WrongEdit *edit, const char *workload)
{
    Probe *probe = worker->probe;
    const char *field = json_string_value(json_array_get(edit->fields, 0));
    const json_t *from = dig(edit->edited, "spec"), *other;
    json_t *used = json_copy((json_t *)edit->fields);
    for (size_t i = 0; i < MOST_TEST_EDITS && !was_updated(probe, workload) &&
                       (other = nearest_pod_field(probe, field, used));
         i++) {
        json_array_append(used, dig(other, "name"));
        const json_t *value = json_array_get(dig(other, "values"), 0);
        json_t *steps = json_pack("[Oo]", from, spec_with(from, dig(other, "keys"), value));
        ProbeTrial current = {worker};
        if (has_come_to_rest(install_spec(&current, steps)))
            edit_spec(&current, json_array_get(steps, 1));
        end_trial(&current);
        json_decref(steps);
    }
    json_decref(used);
}

/* The first thread that needs to know makes the test, and the others wait for it. */
static void test_template(Worker *worker, const WrongEdit *edit, const char *workload)
{
    Probe *probe = worker->probe;
    pthread_mutex_lock(&probe->lock);
    while (json_is_false(json_object_get(probe->tested_templates, workload)))
        pthread_cond_wait(&probe->progressed, &probe->lock);
    if (!json_object_get(probe->tested_templates, workload)) {
        json_object_set(probe->tested_templates, workload, json_false());
        pthread_mutex_unlock(&probe->lock);
        make_test_edits(worker, edit, workload);
        pthread_mutex_lock(&probe->lock);
        json_object_set(probe->tested_templates, workload, json_true());
        pthread_cond_broadcast(&probe->progressed);
    }
    pthread_mutex_unlock(&probe->lock);
}

/* ---- Postponing symptoms ---- */

/* The workload whose update would prove that the symptom does not come from waiting, or NULL. */
static char *workload_that_decides(const json_t *symptom)
{
    const char *path = text_at(symptom, "finding.path");
    if (path_is_within(path, "spec.template"))
        return key_of(text_at(symptom, "kind"), text_at(symptom, "name"));
    bool may_come_later =
        same_text(path, "spec.replicas") || same_text(text_at(symptom, "type"), "leftover");
    return may_come_later ? xstrdup(ANY_WORKLOAD) : NULL;
}

/* The symptoms that depend on pod templates which no edit so far has changed. */
static json_t *in_unchanged_templates(Worker *worker, const WrongEdit *edit)
{
    json_t *found = json_object(), *symptom;
    const char *place;
    EACH_FIELD (place, symptom, edit->symptoms) {
        char *workload = workload_that_decides(symptom);
        if (!workload)
            continue;
        test_template(worker, edit, workload);
        if (!was_updated(worker->probe, workload))
            json_object_set_nocheck(found, place, symptom);
        free(workload);
    }
    return found;
}

json_t *postpone_if_waiting(Worker *worker, const WrongEdit *edit)
{
    Probe *probe = worker->probe;
    bool is_waiting =
        is_in_state(edit->edited, TRIAL_WAITING) || json_is_true(dig(edit->edited, "readPods"));
    json_t *unchanged =
        is_waiting && has_come_to_rest(edit->edited) ? in_unchanged_templates(worker, edit) : NULL;
    json_t *rest = symptoms_at(edit->symptoms, unchanged, false);
    pthread_mutex_lock(&probe->lock);
    if (json_object_size(unchanged))
        json_array_append_new(probe->postponed,
                              json_pack("{sOsosOsOsb}", "fields", edit->fields, "steps",
                                        json_copy((json_t *)edit->steps), "edited", edit->edited,
                                        "symptoms", unchanged, "wasDown", edit->was_down));
    pthread_mutex_unlock(&probe->lock);
    json_decref(unchanged);
    return rest;
}

static void settle(Worker *worker, const json_t *postponed)
{
    const char *said = text_at(worker->probe->baseline, "reason");
    WrongEdit edit = {dig(postponed, "fields"), dig(postponed, "steps"), dig(postponed, "edited"),
                      dig(postponed, "symptoms"), json_is_true(dig(postponed, "wasDown"))};
    json_t *unchanged = in_unchanged_templates(worker, &edit);
    json_t *rest = symptoms_at(edit.symptoms, unchanged, false);
    char *reason = why_held_up(worker->probe->baseline, edit.edited);
    reason = reason ? reason
                    : xprintf("the operator never changed the pod template, and may wait for "
                              "an application that does not run here: %s",
                              *said ? said : "it looks for pods");
    if (json_object_size(unchanged))
        note_undecided(worker->probe, edit.fields, edit.steps,
                       json_pack("{sbso}", "heldUp", true, "reason", json_of_text(reason)));
    free(reason);
    edit.symptoms = rest;
    confirm_now(worker, &edit);
    json_decref(rest);
    json_decref(unchanged);
}

void settle_postponed(Probe *probe)
{
    json_t *all = probe->postponed, *postponed;
    Worker worker = {probe};
    probe->postponed = NULL;
    EACH_ITEM (postponed, all)
        settle(&worker, postponed);
    trial_close(worker.idle_trial);
    json_decref(all);
}
