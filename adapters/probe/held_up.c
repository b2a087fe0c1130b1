/* Tells an operator that is held up from one that has ignored an edit. */
#include "probe/internal.h"

#include "sandbox/logs.h"

enum { MOST_ERRORS = 5 };

json_t *lasting_errors(const json_t *installation)
{
    json_t *errors = errors_in(text_at(installation, "log")), *lines = json_array(), *line;
    const char *key;
    EACH_FIELD (key, line, errors)
        if (json_array_size(lines) < MOST_ERRORS)
            json_array_append(lines, line);
    json_decref(errors);
    return lines;
}

char *why_held_up(const json_t *fresh, const json_t *edited)
{
    char *complaint = new_complaint(fresh, edited);
    char *cause = complaint ? xprintf("the operator is held up, unlike in a fresh installation: %s",
                                      complaint)
                            : NULL;
    free(complaint);
    return cause;
}

bool holds_up_the_operator(Probe *probe, const json_t *fields)
{
    const json_t *entry;
    bool holds_up = false;
    pthread_mutex_lock(&probe->lock);
    EACH_ITEM (entry, probe->undecided)
        holds_up |=
            json_at(entry, "undecided.heldUp") && json_equal(json_at(entry, "fields"), fields);
    pthread_mutex_unlock(&probe->lock);
    return holds_up;
}

static bool is_waiting(const json_t *installation)
{
    return is_in_state(installation, TRIAL_WAITING) ||
           json_is_true(json_at(installation, "readPods"));
}

bool is_stuck_early(const Probe *probe)
{
    const json_t *object;
    EACH_ITEM (object, json_at(probe->baseline, "objects"))
        if (equal(text_at(object, "apiVersion"), "apps/v1"))
            return false;
    json_t *errors = lasting_errors(probe->baseline);
    bool complains =
        json_array_size(errors) || json_array_size(json_at(probe->baseline, "refused"));
    json_decref(errors);
    return complains || is_in_state(probe->baseline, TRIAL_WAITING);
}

/* ---- Operators that update no pod until the application answers ---- */

static char *key_of(const char *kind, const char *name)
{
    return xprintf("%s/%s", kind, name);
}

void note_updated_templates(Probe *probe, const json_t *before, const json_t *after)
{
    const json_t *object;
    EACH_ITEM (object, json_at(after, "objects")) {
        const json_t *old =
            json_at(find_named(json_at(before, "objects"), identity_of(object)), "spec.template");
        if (!old || json_equal(old, json_at(object, "spec.template")))
            continue;
        char *key = key_of(text_at(object, "kind"), text_at(object, "metadata.name"));
        pthread_mutex_lock(&probe->lock);
        json_object_set(probe->updated_templates, key, json_true());
        pthread_mutex_unlock(&probe->lock);
        free(key);
    }
}

/* Whether each symptom is in a pod template that no edit of the whole probe has changed. */
static bool is_in_frozen_templates(const Probe *probe, const json_t *symptoms)
{
    const char *place;
    const json_t *symptom;
    bool is_frozen = true;
    EACH_FIELD (place, symptom, symptoms) {
        char *key = key_of(text_at(symptom, "kind"), text_at(symptom, "name"));
        is_frozen &= path_is_within(text_at(symptom, "finding.path"), "spec.template") &&
                     !json_object_get(probe->updated_templates, key);
        free(key);
    }
    return is_frozen;
}

void excuse_waiting_for_pods(Probe *probe)
{
    const char *said = text_at(probe->baseline, "reason");
    for (size_t i = json_array_size(probe->faults); i-- > 0;) {
        const json_t *fault = json_array_get(probe->faults, i);
        if (!is_waiting(json_at(fault, "edited")) ||
            !is_in_frozen_templates(probe, json_at(fault, "symptoms")))
            continue;
        note_undecided(probe, json_at(fault, "fields"), json_at(fault, "steps"),
                       json_pack("{sbss+}", "heldUp", true, "reason",
                                 "the operator never changed the pod template, and may wait for "
                                 "an application that does not run here: ",
                                 *said ? said : "it looks for pods"));
        json_array_remove(probe->faults, i);
    }
}
