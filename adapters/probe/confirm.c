/* Makes sure of a suspected fault in a second run, before it is reported. */
#include "probe/internal.h"

void note_undecided(Probe *probe, const json_t *fields, const json_t *steps,
                    const json_t *undecided)
{
    json_t *entry;
    size_t i;
    pthread_mutex_lock(&probe->lock);
    json_array_foreach (undecided, i, entry)
        json_array_append_new(probe->undecided,
                              json_pack("{sOsosO}", "fields", fields, "steps",
                                        json_copy((json_t *)steps), "undecided", entry));
    pthread_mutex_unlock(&probe->lock);
}

json_t *known_places(Probe *probe, const json_t *fields)
{
    json_t *symptoms = json_array(), *fault;
    size_t i;
    pthread_mutex_lock(&probe->lock);
    json_array_foreach (probe->faults, i, fault)
        if (!fields || json_equal(fields, json_at(fault, "fields")))
            json_array_append(symptoms, json_at(fault, "symptom"));
    pthread_mutex_unlock(&probe->lock);
    json_t *places = places_of(symptoms);
    json_decref(symptoms);
    return places;
}

typedef struct {
    Worker *worker;
    const WrongEdit *edit;
    json_t *places; /* Those at which every look so far has found something wrong. */
    json_t *symptoms;
    ProbeTrial fresh_trial;
    json_t *fresh;
    json_t *other_places; /* What a later run showed instead. */
} Recheck;

/* Looks at one more pair of installations, and tells whether it is still wrong at the same places.
 */
static bool still_shows(Recheck *recheck, const json_t *fresh, const json_t *edited)
{
    json_t *all = find_symptoms(recheck->worker->probe, fresh, edited, NULL);
    json_decref(recheck->symptoms);
    recheck->symptoms = symptoms_at(all, recheck->places, true);
    if (json_array_size(all) && !json_array_size(recheck->symptoms)) {
        json_decref(recheck->other_places);
        recheck->other_places = places_of(all);
    }
    json_decref(all);
    if (!json_array_size(recheck->symptoms))
        return false;
    json_decref(recheck->places);
    recheck->places = places_of(recheck->symptoms);
    return true;
}

static json_t *stored_spec(const json_t *installation)
{
    return without_namespace(json_at(installation, "resource.spec"),
                             text_at(installation, "resource.metadata.namespace"));
}

/*
 * The spec that the edited installation has to match. An operator may have moved a deprecated
 * field, filled in a default or undone the edit. Then what it has stored is what counts.
 */
static json_t *spec_to_match(const json_t *edited, const json_t *fresh)
{
    json_t *stored = json_at(edited, "resource.spec") ? stored_spec(edited) : NULL;
    json_t *usual = json_at(fresh, "resource.spec") ? stored_spec(fresh) : NULL;
    json_t *extra = parts_not_in(stored, usual), *telling = without_empty_parts(extra);
    json_t *spec = json_incref(telling ? stored : json_at(edited, "spec"));
    json_decref(telling);
    json_decref(extra);
    json_decref(usual);
    json_decref(stored);
    return spec;
}

/* An edit can be held against a fresh installation that loops, since only its loop is compared. */
static bool can_compare_with(const Probe *probe, const json_t *fresh)
{
    return is_in_state(fresh, TRIAL_LOOPING) || is_usable(probe, fresh);
}

/* No edit is to blame for a place at which the two fresh installations still differ. */
static void drop_unsteady_places(Recheck *recheck, const json_t *first)
{
    json_t *comparison = compare_installations(recheck->worker->probe, first, recheck->fresh);
    json_t *symptoms = symptoms_of_differences(comparison), *places = places_of(symptoms), *unused;
    const char *place;
    json_object_foreach (places, place, unused)
        json_object_del(recheck->places, place);
    json_decref(places);
    json_decref(symptoms);
    json_decref(comparison);
}

/* Makes the fresh installation a second time. Unless trials must take turns, it stays up. */
static bool repeat_fresh(Recheck *recheck, const json_t *first)
{
    Probe *probe = recheck->worker->probe;
    json_t *steps = json_pack("[O]", json_at(first, "spec"));
    /* An object is left over only if a fresh installation that is given time does not make it. */
    recheck->fresh_trial.expected = json_at(recheck->edit->edited, "objects");
    const json_t *second = install_fresh(&recheck->fresh_trial, steps);
    json_decref(steps);
    if (second && probe->runs_one_at_a_time)
        second = wait_again(&recheck->fresh_trial, PATIENCE_USUAL);
    recheck->fresh = json_incref((json_t *)second);
    if (probe->runs_one_at_a_time)
        end_trial(&recheck->fresh_trial);
    if (has_come_to_rest(first) && has_come_to_rest(recheck->fresh)) {
        learn_what_varies(probe, first, recheck->fresh);
        drop_unsteady_places(recheck, first);
    }
    return recheck->fresh != NULL;
}

/* The fresh installation has had as long as the edited one, and may have gone on meanwhile. */
static bool look_at_fresh_again(Recheck *recheck)
{
    if (!recheck->fresh_trial.trial)
        return true;
    json_decref(recheck->fresh);
    recheck->fresh = json_incref((json_t *)wait_again(&recheck->fresh_trial, PATIENCE_BRIEF));
    return recheck->fresh && can_compare_with(recheck->worker->probe, recheck->fresh);
}

static bool has_symptoms(const Recheck *recheck, const json_t *edited)
{
    json_t *symptoms = find_symptoms(recheck->worker->probe, recheck->fresh, edited, NULL);
    bool has_any = json_array_size(symptoms) > 0;
    json_decref(symptoms);
    return has_any;
}

static void record_faults(const Recheck *recheck, const json_t *steps, const json_t *edited)
{
    Probe *probe = recheck->worker->probe;
    json_t *symptom;
    size_t i;
    pthread_mutex_lock(&probe->lock);
    json_array_foreach (recheck->symptoms, i, symptom)
        json_array_append_new(probe->faults,
                              json_pack("{sOsosOsOsO}", "fields", recheck->edit->fields, "steps",
                                        json_copy((json_t *)steps), "symptom", symptom, "edited",
                                        edited, "fresh", recheck->fresh));
    pthread_mutex_unlock(&probe->lock);
}

/* Repeats the steps with a new operator process, and records the fault if it is there and stays. */
static bool reproduce(Recheck *recheck, const json_t *steps)
{
    ProbeTrial current = {recheck->worker, .needs_new_process = true};
    const json_t *edited = install_spec(&current, steps);
    for (size_t i = 1; edited && i < json_array_size(steps); i++)
        edited = has_come_to_rest(edited) ? edit_spec(&current, json_array_get(steps, i)) : NULL;
    bool is_fault = edited && has_symptoms(recheck, edited) &&
                    (edited = wait_again(&current, PATIENCE_TO_BLAME)) &&
                    still_shows(recheck, recheck->fresh, edited) && look_at_fresh_again(recheck) &&
                    (edited = wait_again(&current, PATIENCE_BRIEF)) &&
                    still_shows(recheck, recheck->fresh, edited);
    if (is_fault)
        record_faults(recheck, steps, edited);
    end_trial(&current);
    return is_fault;
}

/* The last edit alone is the better example, if it is enough. */
static bool reproduce_shortest(Recheck *recheck)
{
    const json_t *steps = recheck->edit->steps;
    size_t length = json_array_size(steps);
    json_t *last_edit =
        json_pack("[OO]", json_array_get(steps, length - 2), json_array_get(steps, length - 1));
    bool is_fault = reproduce(recheck, last_edit) || (length > 2 && reproduce(recheck, steps));
    json_decref(last_edit);
    return is_fault;
}

/* What looked stale at first may end in a crash, given time. That needs a second run too. */
static bool reproduce_other(Recheck *recheck)
{
    if (!recheck->other_places)
        return false;
    json_decref(recheck->places);
    recheck->places = json_incref(recheck->other_places);
    return reproduce_shortest(recheck);
}

static void note_unconfirmed(const Recheck *recheck)
{
    Probe *probe = recheck->worker->probe;
    const WrongEdit *edit = recheck->edit;
    char *reason = xprintf(must_stop(probe) ? "the budget ran out before this was confirmed: %s"
                                            : "a second run did not show this again: %s",
                           json_object_iter_key(json_object_iter(recheck->places)));
    json_t *undecided = json_pack("[{so}]", "reason", json_of_text(reason));
    note_undecided(probe, edit->fields, edit->steps, undecided);
    json_decref(undecided);
    free(reason);
}

static void recheck_edit(Recheck *recheck)
{
    Worker *worker = recheck->worker;
    const json_t *edited = recheck->edit->edited;
    json_t *spec = spec_to_match(edited, fresh_installation(worker, json_at(edited, "spec")));
    const json_t *first = fresh_installation(worker, spec);
    json_decref(spec);
    if (first && (!can_compare_with(worker->probe, first) || !still_shows(recheck, first, edited)))
        return;
    bool has_fresh =
        first && repeat_fresh(recheck, first) && can_compare_with(worker->probe, recheck->fresh);
    if (has_fresh && !still_shows(recheck, recheck->fresh, edited))
        return;
    if (!has_fresh || !(reproduce_shortest(recheck) || reproduce_other(recheck)))
        note_unconfirmed(recheck);
}

void confirm(Worker *worker, const WrongEdit *edit)
{
    json_t *known = known_places(worker->probe, edit->fields);
    json_t *news = symptoms_at(edit->symptoms, known, false);
    Recheck recheck = {worker, edit, places_of(edit->symptoms), .fresh_trial = {worker}};
    if (json_array_size(news))
        recheck_edit(&recheck);
    end_trial(&recheck.fresh_trial);
    json_decref(recheck.fresh);
    json_decref(recheck.symptoms);
    json_decref(recheck.places);
    json_decref(recheck.other_places);
    json_decref(news);
    json_decref(known);
}
