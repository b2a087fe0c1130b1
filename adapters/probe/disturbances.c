/* Chooses what to disturb, and gathers the faults that this finds. */
#include "probe/disturbances.h"

#include "sandbox/rollouts.h"

/* One trial has several kills or deletions, since most operators get over them all. */
enum { TARGETS_PER_TRIAL = 8 };
/* A second failure brings a retry, which may hide the first. So they share trials only if many. */
enum { FAILURE_TRIALS_OF_SAMPLE = 24, FAILURE_TRIALS_OF_UPDATE = 4 };
/* These bound the cost. Each kill takes a new process, which for a JVM is many seconds. */
enum { MOST_UPDATES = 16, MOST_SLOW_KILLS = 3 };

Disturbances *disturbances_new(void)
{
    Disturbances *disturbances = xcalloc(1, sizeof *disturbances);
    *disturbances = (Disturbances){json_array(), json_object(), json_array(), json_array()};
    return disturbances;
}

void disturbances_free(Disturbances *disturbances)
{
    json_decref(disturbances->of_sample);
    json_decref(disturbances->updates);
    json_decref(disturbances->due);
    json_decref(disturbances->faults);
    free(disturbances);
}

/* ---- Targets ---- */

/* `step` has the "fields" and "steps". It takes over `targets`. */
static json_t *disturbance_of(const json_t *step, const char *type, json_t *targets)
{
    return json_pack("{sssOsOso}", "type", type, "fields", dig(step, "fields"), "steps",
                     dig(step, "steps"), "targets", targets);
}

/* It takes over `targets`. */
static void add_in_groups(json_t *list, const json_t *step, const char *type, json_t *targets,
                          size_t size)
{
    json_t *group = NULL, *target;
    EACH_ITEM (target, targets) {
        if (target_index % size == 0)
            json_array_append_new(list, disturbance_of(step, type, group = json_array()));
        json_array_append(group, target);
    }
    json_decref(targets);
}

/* A Job has run once, and neither a generated name nor what is cluster-scoped is compared. */
static json_t *objects_to_delete(const json_t *installation, const json_t *before)
{
    json_t *targets = json_array(), *object;
    EACH_ITEM (object, dig(installation, "objects"))
        if (!is_history_kind(text_at(object, "kind")) && !dig(object, "metadata.generateName") &&
            json_equal(dig(object, "metadata.namespace"),
                       dig(installation, "resource.metadata.namespace")) &&
            !find_named(dig(before, "objects"), identity_of(object)))
            json_array_append_new(targets, json_pack("{sOsO}", "kind", dig(object, "kind"), "name",
                                                     dig(object, "metadata.name")));
    return targets;
}

static json_t *writes_to_kill_at(const Probe *probe, const json_t *writes, bool is_update)
{
    size_t count = json_array_size(writes);
    size_t stride = probe->reuses_operators ? count / MOST_SLOW_KILLS + 1 : 1;
    json_t *targets = json_array();
    /* After the last write there is nothing left to lose. */
    for (size_t i = 0; i + 1 < count && !(probe->reuses_operators && is_update); i += stride)
        json_array_append(targets, json_array_get(writes, i));
    return targets;
}

/* `before` is the installation before an update, or NULL. */
static json_t *disturbances_of_step(const Probe *probe, const json_t *step, const json_t *before,
                                    const json_t *after)
{
    json_t *list = json_array(), *writes = dig(after, "writes");
    size_t trials = before ? FAILURE_TRIALS_OF_UPDATE : FAILURE_TRIALS_OF_SAMPLE;
    add_in_groups(list, step, "killed", writes_to_kill_at(probe, writes, before != NULL),
                  TARGETS_PER_TRIAL);
    add_in_groups(list, step, "failed", json_incref(writes),
                  (json_array_size(writes) + trials - 1) / trials);
    add_in_groups(list, step, "deleted", objects_to_delete(after, before), TARGETS_PER_TRIAL);
    return list;
}

/* ---- The sample ---- */

const json_t *plan_sample_disturbances(Probe *probe)
{
    json_t *step = json_pack("{s[]s[O]}", "fields", "steps", probe->sample);
    json_t *list = disturbances_of_step(probe, step, NULL, probe->baseline);
    Words only = probe->options->only;
    bool is_wanted = !only.count;
    for (size_t i = 0; i < only.count; i++)
        is_wanted |= same_text(only.items[i], "spec");
    json_array_extend(probe->disturbances->of_sample, is_wanted ? list : NULL);
    json_decref(list);
    json_decref(step);
    return probe->disturbances->of_sample;
}

/* ---- Updates ---- */

/* The kinds and names of the workloads whose pods the update sends to other nodes. */
static char *moved_workloads(const json_t *before, const json_t *after)
{
    Buffer names = {0};
    const json_t *object;
    EACH_ITEM (object, dig(after, "objects")) {
        const json_t *old = find_named(dig(before, "objects"), identity_of(object));
        json_t *demands = demands_on_node(object), *old_demands = demands_on_node(old);
        if (old && demands && !json_equal(demands, old_demands))
            buffer_printf(&names, "%s %s\n", text_at(object, "kind"),
                          text_at(object, "metadata.name"));
        json_decref(old_demands);
        json_decref(demands);
    }
    return buffer_take(&names);
}

/* Updates with the same writes, in any order, are taken to run the same code. */
static char *key_of_writes(const json_t *installation)
{
    json_t *texts = json_object(), *write;
    EACH_ITEM (write, dig(installation, "writes"))
        if (!starts_with(text_at(write, "text"), "update of the status"))
            json_object_set(texts, text_at(write, "text"), json_true());
    char *key = json_object_size(texts) ? must(json_dumps(texts, JSON_SORT_KEYS)) : xstrdup("");
    json_decref(texts);
    return key;
}

static const char *field_of_step(const json_t *step)
{
    const char *name = json_string_value(json_array_get(dig(step, "fields"), 0));
    return name ? name : "";
}

/* It takes over `key` and `list`. Of updates with one key, that of the first field by name is kept.
 */
static void offer_update(Probe *probe, char *key, const json_t *step, json_t *list)
{
    pthread_mutex_lock(&probe->lock);
    const json_t *known = json_object_get(probe->disturbances->updates, key);
    if (*key &&
        (!known || strcmp(field_of_step(step), field_of_step(json_array_get(known, 0))) < 0))
        json_object_set(probe->disturbances->updates, key, list);
    pthread_mutex_unlock(&probe->lock);
    json_decref(list);
    free(key);
}

void note_update(Probe *probe, const json_t *fields, const json_t *before, const json_t *after)
{
    json_t *step =
        json_pack("{sOs[OO]}", "fields", fields, "steps", dig(before, "spec"), dig(after, "spec"));
    offer_update(probe, key_of_writes(after), step,
                 disturbances_of_step(probe, step, before, after));
    offer_update(probe, moved_workloads(before, after), step,
                 json_pack("[o]", disturbance_of(step, "unschedulable", json_array())));
    json_decref(step);
}

/* The field's updates become due, and no other field's can take their place any longer. */
static void make_updates_due(Disturbances *disturbances, const FieldState *field)
{
    const char *key;
    json_t *list;
    EACH_FIELD (key, list, disturbances->updates) {
        const json_t *first = json_array_get(list, 0);
        if (!same_text(field_of_step(first), field->name))
            continue;
        if (same_text(text_at(first, "type"), "unschedulable") ||
            disturbances->updates_taken++ < MOST_UPDATES)
            json_array_extend(disturbances->due, list);
        json_object_iter_set_new(disturbances->updates, key_at, json_null());
    }
}

static json_t *take_due(Probe *probe, const FieldState *field)
{
    pthread_mutex_lock(&probe->lock);
    make_updates_due(probe->disturbances, field);
    json_t *taken = json_incref(json_array_get(probe->disturbances->due, 0));
    json_array_remove(probe->disturbances->due, 0);
    pthread_mutex_unlock(&probe->lock);
    return taken;
}

void disturb_updates(Worker *worker, const FieldState *field)
{
    for (json_t *taken; (taken = take_due(worker->probe, field)); json_decref(taken))
        try_disturbance(worker, taken);
}

/* ---- Faults that show without a second trial ---- */

/* It takes over `symptom`. */
static void add_sample_symptom(json_t *symptoms, const char *type, json_t *symptom)
{
    char *place = xprintf("%s %s/%s ", type, text_at(symptom, "kind"), text_at(symptom, "name"));
    json_object_set_new(symptom, "type", json_string(type));
    json_object_set_new(symptoms, place, symptom);
    free(place);
}

void note_lacked_verbs(Probe *probe, const json_t *fields, const json_t *usual, const json_t *fresh)
{
    /* An operator may try a read that it can do without. */
    char *complaint = json_object_size(dig(fresh, "denied")) ? new_complaint(usual, fresh) : NULL;
    bool is_hindered = complaint || json_array_size(dig(fresh, "refused"));
    free(complaint);
    if (!is_hindered)
        return;
    json_t *symptoms = json_object(), *denial;
    const char *lacked;
    EACH_FIELD (lacked, denial, dig(fresh, "denied"))
        if (!json_object_get(dig(usual, "denied"), lacked) &&
            !json_object_get(dig(probe->baseline, "denied"), lacked))
            add_sample_symptom(symptoms, "refused",
                               json_pack("{sOsOss+}", "kind", dig(denial, "kind"), "name",
                                         dig(denial, "name"), "message",
                                         "the operator's roles do not let it ", lacked));
    json_t *step =
        json_pack("{sOs[OO]}", "fields", fields, "steps", dig(usual, "spec"), dig(fresh, "spec"));
    record_disturbed_faults(probe, step, NULL, symptoms, fresh, fresh);
    json_decref(step);
    json_decref(symptoms);
}

/* The server quotes both specs, and that of the operator has no volume. */
bool drops_volume_name(const json_t *refusal)
{
    for (const char *at = text_at(refusal, "message"); (at = strstr(at, "VolumeName")); at++) {
        const char *colon = at + strcspn(at, ":");
        if (starts_with(colon + strspn(colon, ": "), "\"\""))
            return true;
    }
    return false;
}

void note_fights_with_kubernetes(Probe *probe)
{
    json_t *contested = sandbox_contested_deployments(probe->sandbox), *deployment;
    json_t *symptoms = json_object(), *refusal;
    EACH_ITEM (refusal, dig(probe->baseline, "refused"))
        if (drops_volume_name(refusal))
            add_sample_symptom(symptoms, "refused", json_copy(refusal));
    EACH_ITEM (deployment, contested) {
        json_object_set_new(deployment, "message",
                            json_string("the operator takes the annotation " REVISION_KEY
                                        " away, and Kubernetes puts it back, for ever"));
        add_sample_symptom(symptoms, "loop", json_incref(deployment));
    }
    json_t *step = json_pack("{s[]s[O]}", "fields", "steps", probe->sample);
    record_disturbed_faults(probe, step, NULL, symptoms, probe->baseline, probe->baseline);
    json_decref(step);
    json_decref(symptoms);
    json_decref(contested);
}

/* ---- One entry for each cause ---- */

/* A kill and a failed write both cut a pass short, and so tend to show the same mistake. */
static const char *class_of(const json_t *fault)
{
    return same_text(text_at(fault, "disturbance"), "failed") ? "killed"
                                                              : text_at(fault, "disturbance");
}

/* The first of the faults that has all the places of this one, and needs no other disturbance. */
static json_t *same_fault_among(const json_t *faults, const json_t *fault)
{
    json_t *other;
    EACH_ITEM (other, faults) {
        json_t *extra = symptoms_at(dig(fault, "symptoms"), dig(other, "symptoms"), false);
        bool has_all = !json_object_size(extra);
        json_decref(extra);
        if (has_all && same_text(class_of(other), class_of(fault)))
            return other;
    }
    return NULL;
}

void add_disturbed_faults(Probe *probe)
{
    json_t *by_key = json_object(), *fault, *name;
    EACH_ITEM (fault, probe->disturbances->faults) {
        char *key = xprintf("%s %d %s %s %s", field_of_step(fault),
                            same_text(text_at(fault, "disturbance"), "failed"),
                            text_at(fault, "circumstance"), text_at(fault, "type"),
                            json_object_iter_key(json_object_iter(dig(fault, "symptoms"))));
        json_object_set(by_key, key, fault);
        free(key);
    }
    json_t *sorted = sorted_values(by_key);
    EACH_ITEM (fault, sorted) {
        const json_t *same = same_fault_among(probe->faults, fault);
        json_object_set_new(fault, "blamed", json_array());
        json_t *blamed = dig(same ? same : fault, "blamed");
        /* No field is to blame for what goes wrong with the sample too. */
        EACH_ITEM (name, dig(fault, "fields"))
            if (!has_item(blamed, name) && (!same || json_array_size(blamed)))
                json_array_append(blamed, name);
        if (!same)
            json_array_append(probe->faults, fault);
    }
    json_decref(sorted);
    json_decref(by_key);
}
