/* Makes sure of a suspected fault in a second run, before it is reported. */
#include "probe/internal.h"

#include "sandbox/logs.h"

void note_undecided(Probe *probe, const json_t *fields, const json_t *steps, json_t *entry)
{
    pthread_mutex_lock(&probe->lock);
    json_array_append_new(probe->undecided,
                          json_pack("{sOsoso}", "fields", fields, "steps",
                                    json_copy((json_t *)steps), "undecided", entry));
    pthread_mutex_unlock(&probe->lock);
}

json_t *known_symptoms(Probe *probe, const json_t *fields)
{
    json_t *symptoms = json_object(), *fault;
    pthread_mutex_lock(&probe->lock);
    const json_t *lists[] = {probe->faults, probe->postponed};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH_ITEM (fault, lists[i])
            if (!fields || json_equal(fields, dig(fault, "fields")))
                json_object_update(symptoms, dig(fault, "symptoms"));
    pthread_mutex_unlock(&probe->lock);
    return symptoms;
}

typedef struct {
    Worker *worker;
    const WrongEdit *edit;
    json_t *symptoms;       /* Those that every look so far has found. */
    json_t *other_symptoms; /* What a later run showed instead. */
    ProbeTrial fresh_trial;
    json_t *fresh;
    json_t
        *stored; /* The defaults that the operator stored before the edit, if they are the cause. */
} Recheck;

/* It takes over `symptoms`. */
static void replace_symptoms(json_t **old, json_t *symptoms)
{
    json_decref(*old);
    *old = symptoms;
}

/* Looks at one more pair of installations, and tells whether any of the symptoms is left. */
static bool still_shows(Recheck *recheck, const json_t *fresh, const json_t *edited)
{
    json_t *all = find_symptoms(recheck->worker->probe, fresh, edited, NULL);
    json_t *left = symptoms_at(all, recheck->symptoms, true);
    bool is_any_left = json_object_size(left) > 0;
    if (is_any_left)
        replace_symptoms(&recheck->symptoms, json_incref(left));
    else if (json_object_size(all))
        replace_symptoms(&recheck->other_symptoms, json_incref(all));
    json_decref(left);
    json_decref(all);
    return is_any_left;
}

/* An edit can be held against a fresh installation that loops, since only its loop is compared. */
static bool can_compare_with(const Probe *probe, const json_t *fresh)
{
    return is_in_state(fresh, TRIAL_LOOPING) || is_usable(probe, fresh);
}

/* No edit is to blame for a place at which the two fresh installations still differ. */
static void drop_unsteady_places(Recheck *recheck, const json_t *first)
{
    Probe *probe = recheck->worker->probe;
    json_t *unsteady = find_differences(probe, probe->options->rules, first, recheck->fresh, NULL);
    replace_symptoms(&recheck->symptoms, symptoms_at(recheck->symptoms, unsteady, false));
    json_decref(unsteady);
}

/* Makes the fresh installation a second time. Unless trials must take turns, it stays up. */
static bool repeat_fresh(Recheck *recheck, const json_t *first)
{
    Probe *probe = recheck->worker->probe;
    json_t *steps = json_pack("[O]", dig(first, "spec"));
    /* An object is left over only if a fresh installation that is given time does not make it. */
    recheck->fresh_trial.expected = dig(recheck->edit->edited, "objects");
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
    bool has_any = json_object_size(symptoms) > 0;
    json_decref(symptoms);
    return has_any;
}

/* An operator that is held up has not ignored the edit. A crash, loop or refusal is its own. */
static bool note_if_held_up(Recheck *recheck, const json_t *steps, const json_t *edited)
{
    const char *type = text_at(json_object_iter_value(json_object_iter(recheck->symptoms)), "type");
    char *cause = is_one_of(type, (const char *[]){"stale", "missing", "leftover", NULL})
                      ? why_held_up(recheck->fresh, edited)
                      : NULL;
    /* The fresh installation may lack that error only because nothing has woken its operator. */
    const json_t *woken =
        cause && recheck->fresh_trial.trial ? restart_operator(&recheck->fresh_trial) : NULL;
    if (has_come_to_rest(woken)) {
        free(cause);
        cause = why_held_up(woken, edited);
    }
    bool is_held_up = cause != NULL;
    if (is_held_up)
        note_undecided(recheck->worker->probe, recheck->edit->fields, steps,
                       json_pack("{sosb}", "reason", json_of_text(cause), "heldUp", true));
    free(cause);
    return is_held_up;
}

/* The symptoms of each type make one fault. */
static void record_faults(const Recheck *recheck, const json_t *steps, const json_t *edited)
{
    Probe *probe = recheck->worker->probe;
    json_t *by_type = symptoms_by_type(recheck->symptoms), *symptoms;
    const char *type;
    pthread_mutex_lock(&probe->lock);
    EACH_FIELD (type, symptoms, by_type)
        json_array_append_new(
            probe->faults, json_pack("{sO*sbsOsosssOsOsO}", "stored", recheck->stored, "wasDown",
                                     recheck->edit->was_down, "fields", recheck->edit->fields,
                                     "steps", json_copy((json_t *)steps), "type", type, "symptoms",
                                     symptoms, "edited", edited, "fresh", recheck->fresh));
    pthread_mutex_unlock(&probe->lock);
    json_decref(by_type);
}

/* Repeats the steps with a new operator process, and records the fault if it is there and stays. */
static bool reproduce(Recheck *recheck, const json_t *steps)
{
    ProbeTrial current = {recheck->worker, .needs_new_process = true,
                          .edits_while_down = recheck->edit->was_down};
    const json_t *edited = install_spec(&current, steps);
    for (size_t i = 1; edited && i < json_array_size(steps); i++)
        edited = has_come_to_rest(edited) ? edit_spec(&current, json_array_get(steps, i)) : NULL;
    bool is_fault = edited && has_symptoms(recheck, edited) &&
                    (edited = wait_again(&current, PATIENCE_TO_BLAME)) &&
                    still_shows(recheck, recheck->fresh, edited) && look_at_fresh_again(recheck) &&
                    (edited = wait_again(&current, PATIENCE_BRIEF)) &&
                    still_shows(recheck, recheck->fresh, edited);
    if (is_fault && !note_if_held_up(recheck, steps, edited))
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
    if (!recheck->other_symptoms)
        return false;
    replace_symptoms(&recheck->symptoms, json_incref(recheck->other_symptoms));
    return reproduce_shortest(recheck);
}

static void note_unconfirmed(const Recheck *recheck)
{
    Probe *probe = recheck->worker->probe;
    const char *place = json_object_iter_key(json_object_iter(recheck->symptoms));
    const char *reason = must_stop(probe) ? "the budget ran out before this was confirmed: "
                                          : "a second run did not show this again: ";
    if (place)
        note_undecided(probe, recheck->edit->fields, recheck->edit->steps,
                       json_pack("{ss+}", "reason", reason, place));
}

/*
 * The operator may have stored more in the edited resource than in the fresh one. If the objects do
 * not even match that, it is what counts. If they do, a default of the sample is a fault, since the
 * same manifest then gives two results. Anything else may be meant, as a field that was moved is.
 */
static const json_t *fresh_to_match(Recheck *recheck, const json_t *fresh)
{
    Probe *probe = recheck->worker->probe;
    const WrongEdit *edit = recheck->edit;
    json_t *stored = fresh ? stored_only_in(probe, edit->edited, fresh) : NULL;
    if (!stored)
        return fresh;
    json_t *spec = stored_spec(probe, edit->edited);
    const json_t *as_stored = fresh_installation(recheck->worker, spec);
    json_decref(spec);
    if (!as_stored ||
        (can_compare_with(probe, as_stored) && still_shows(recheck, as_stored, edit->edited))) {
        json_decref(stored);
        return as_stored;
    }
    replace_symptoms(&recheck->other_symptoms, NULL);
    recheck->stored = stored;
    return fresh;
}

static void note_stored_values(const Recheck *recheck)
{
    note_undecided(recheck->worker->probe, recheck->edit->fields, recheck->edit->steps,
                   json_pack("{ss+sO}", "reason",
                             "the objects differ by what the operator has stored in spec.",
                             json_object_iter_key(json_object_iter(recheck->stored)), "stored",
                             recheck->stored));
}

static void recheck_edit(Recheck *recheck)
{
    Worker *worker = recheck->worker;
    const json_t *edited = recheck->edit->edited;
    const json_t *first = fresh_to_match(recheck, fresh_installation(worker, dig(edited, "spec")));
    if (first && (!can_compare_with(worker->probe, first) || !still_shows(recheck, first, edited)))
        return;
    if (recheck->stored && !are_defaults_of_sample(worker->probe, recheck->stored)) {
        note_stored_values(recheck);
        return;
    }
    bool has_fresh =
        first && repeat_fresh(recheck, first) && can_compare_with(worker->probe, recheck->fresh);
    if (has_fresh && !still_shows(recheck, recheck->fresh, edited))
        return;
    if (!has_fresh || !(reproduce_shortest(recheck) || reproduce_other(recheck)))
        note_unconfirmed(recheck);
}

void confirm_now(Worker *worker, const WrongEdit *edit)
{
    json_t *known = known_symptoms(worker->probe, edit->fields);
    json_t *news = symptoms_at(edit->symptoms, known, false);
    Recheck recheck = {worker, edit, json_copy((json_t *)edit->symptoms), .fresh_trial = {worker}};
    if (json_object_size(news))
        recheck_edit(&recheck);
    end_trial(&recheck.fresh_trial);
    json_decref(recheck.stored);
    json_decref(recheck.fresh);
    json_decref(recheck.symptoms);
    json_decref(recheck.other_symptoms);
    json_decref(news);
    json_decref(known);
}

void confirm(Worker *worker, const WrongEdit *edit)
{
    WrongEdit rest = *edit;
    json_t *symptoms = postpone_if_waiting(worker, edit);
    rest.symptoms = symptoms;
    confirm_now(worker, &rest);
    json_decref(symptoms);
}

void confirm_panic(Worker *worker, const json_t *fields, const json_t *from, const json_t *crashed)
{
    if (!is_in_state(crashed, TRIAL_CRASHED) || !shows_panic(text_at(crashed, "log")))
        return;
    json_t *alone = json_pack("[O]", dig(crashed, "spec"));
    json_t *steps = json_pack("[OO]", from, dig(crashed, "spec"));
    WrongEdit edit = {fields, steps};
    Recheck recheck = {worker, &edit, find_symptoms(worker->probe, crashed, crashed, NULL)};
    ProbeTrial current = {worker, .needs_new_process = true};
    const json_t *again = install_spec(&current, alone);
    again = again ? wait_again(&current, PATIENCE_BRIEF) : NULL;
    recheck.fresh = (json_t *)again;
    if (again && still_shows(&recheck, again, again)) {
        json_t *crash = json_object_iter_value(json_object_iter(recheck.symptoms));
        json_object_set_new(
            crash, "message",
            json_sprintf("%s, even in a fresh installation", text_at(crash, "message")));
        record_faults(&recheck, steps, again);
    } else {
        note_unconfirmed(&recheck);
    }
    end_trial(&current);
    json_decref(recheck.other_symptoms);
    json_decref(recheck.symptoms);
    json_decref(steps);
    json_decref(alone);
}
