/* Makes sure of a suspected fault in a second run, before it is reported. */
#include "probe/confirm.h"

#include "probe/runs.h"
#include "probe/specs.h"
#include "probe/symptoms.h"

/* How long an operator may idle before it makes a change, without being blamed. */
static const double PATIENCE = 4;

void note_undecided(Probe *probe, const json_t *fields, const json_t *route, const json_t *doubts)
{
    json_t *doubt;
    size_t i;
    pthread_mutex_lock(&probe->lock);
    json_array_foreach (doubts, i, doubt)
        json_array_append_new(probe->undecided,
                              json_pack("{sOsosO}", "fields", fields, "route",
                                        json_copy((json_t *)route), "doubt", doubt));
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
    const Suspicion *suspicion;
    json_t *places; /* Those at which every look so far has found something wrong. */
    json_t *symptoms;
    Run fresh_run;
    json_t *fresh;
    json_t *other_places; /* What a later run showed instead. */
} Inquiry;

/* Looks at one more pair of installations, and tells whether any suspicion is left. */
static bool still_shows(Inquiry *inquiry, const json_t *fresh, const json_t *edited)
{
    json_t *all = find_symptoms(inquiry->worker->probe, fresh, edited, NULL);
    json_decref(inquiry->symptoms);
    inquiry->symptoms = symptoms_at(all, inquiry->places, true);
    if (json_array_size(all) && !json_array_size(inquiry->symptoms)) {
        json_decref(inquiry->other_places);
        inquiry->other_places = places_of(all);
    }
    json_decref(all);
    if (!json_array_size(inquiry->symptoms))
        return false;
    json_decref(inquiry->places);
    inquiry->places = places_of(inquiry->symptoms);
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

static bool is_usable(const Probe *probe, const json_t *fresh)
{
    char *flaw = is_in_state(fresh, "looping") ? NULL : flaw_of(probe, fresh);
    free(flaw);
    return !flaw;
}

/* No edit is to blame for a place at which the two fresh installations still differ. */
static void drop_unsteady_places(Inquiry *inquiry, const json_t *first)
{
    json_t *comparison = compare_installations(inquiry->worker->probe, first, inquiry->fresh);
    json_t *symptoms = symptoms_of_differences(comparison), *places = places_of(symptoms), *unused;
    const char *place;
    json_object_foreach (places, place, unused)
        json_object_del(inquiry->places, place);
    json_decref(places);
    json_decref(symptoms);
    json_decref(comparison);
}

/* Makes the fresh installation a second time. Unless trials must take turns, it stays up. */
static bool repeat_fresh(Inquiry *inquiry, const json_t *first)
{
    Probe *probe = inquiry->worker->probe;
    json_t *route = json_pack("[O]", json_at(first, "spec"));
    const json_t *second = run_install_fresh(&inquiry->fresh_run, route);
    json_decref(route);
    if (second && probe->runs_one_at_a_time)
        second = run_wait(&inquiry->fresh_run, PATIENCE / 2);
    inquiry->fresh = json_incref((json_t *)second);
    if (probe->runs_one_at_a_time)
        run_end(&inquiry->fresh_run);
    if (is_in_state(first, "quiet") && is_in_state(inquiry->fresh, "quiet")) {
        learn_what_varies(probe, first, inquiry->fresh);
        drop_unsteady_places(inquiry, first);
    }
    return inquiry->fresh != NULL;
}

/* The fresh installation has had as long as the edited one, and may have gone on meanwhile. */
static bool look_at_fresh_again(Inquiry *inquiry)
{
    if (!inquiry->fresh_run.trial)
        return true;
    json_decref(inquiry->fresh);
    inquiry->fresh = json_incref((json_t *)run_wait(&inquiry->fresh_run, 0));
    return inquiry->fresh && is_usable(inquiry->worker->probe, inquiry->fresh);
}

static bool has_symptoms(const Inquiry *inquiry, const json_t *edited)
{
    json_t *symptoms = find_symptoms(inquiry->worker->probe, inquiry->fresh, edited, NULL);
    bool has_any = json_array_size(symptoms) > 0;
    json_decref(symptoms);
    return has_any;
}

static void record_faults(const Inquiry *inquiry, const json_t *route, const json_t *edited)
{
    Probe *probe = inquiry->worker->probe;
    json_t *symptom;
    size_t i;
    pthread_mutex_lock(&probe->lock);
    json_array_foreach (inquiry->symptoms, i, symptom)
        json_array_append_new(probe->faults,
                              json_pack("{sOsosOsOsO}", "fields", inquiry->suspicion->fields,
                                        "route", json_copy((json_t *)route), "symptom", symptom,
                                        "edited", edited, "fresh", inquiry->fresh));
    pthread_mutex_unlock(&probe->lock);
}

/* Takes the route with a new operator process, and records the fault if it is there and stays. */
static bool reproduce(Inquiry *inquiry, const json_t *route)
{
    Run run = {inquiry->worker, .needs_new_process = true};
    const json_t *edited = run_install(&run, route);
    for (size_t i = 1; edited && i < json_array_size(route); i++)
        edited = is_in_state(edited, "quiet") ? run_edit(&run, json_array_get(route, i)) : NULL;
    bool is_fault = edited && has_symptoms(inquiry, edited) &&
                    (edited = run_wait(&run, PATIENCE)) &&
                    still_shows(inquiry, inquiry->fresh, edited) && look_at_fresh_again(inquiry) &&
                    (edited = run_wait(&run, 0)) && still_shows(inquiry, inquiry->fresh, edited);
    if (is_fault)
        record_faults(inquiry, route, edited);
    run_end(&run);
    return is_fault;
}

/* The last edit alone is the better example, if it is enough. */
static bool reproduce_shortest(Inquiry *inquiry)
{
    const json_t *route = inquiry->suspicion->route;
    size_t length = json_array_size(route);
    json_t *last_edit =
        json_pack("[OO]", json_array_get(route, length - 2), json_array_get(route, length - 1));
    bool is_fault = reproduce(inquiry, last_edit) || (length > 2 && reproduce(inquiry, route));
    json_decref(last_edit);
    return is_fault;
}

/* What looked stale at first may end in a crash, given time. That needs a second run too. */
static bool reproduce_other(Inquiry *inquiry)
{
    if (!inquiry->other_places)
        return false;
    json_decref(inquiry->places);
    inquiry->places = json_incref(inquiry->other_places);
    return reproduce_shortest(inquiry);
}

static void note_unconfirmed(const Inquiry *inquiry)
{
    Probe *probe = inquiry->worker->probe;
    const Suspicion *suspicion = inquiry->suspicion;
    char *reason = xprintf(must_stop(probe) ? "the budget ran out before this was confirmed: %s"
                                            : "a second run did not show this again: %s",
                           json_object_iter_key(json_object_iter(inquiry->places)));
    json_t *doubts = json_pack("[{so}]", "reason", json_of_text(reason));
    note_undecided(probe, suspicion->fields, suspicion->route, doubts);
    json_decref(doubts);
    free(reason);
}

static void inquire(Inquiry *inquiry)
{
    Worker *worker = inquiry->worker;
    const json_t *edited = inquiry->suspicion->edited;
    json_t *spec = spec_to_match(edited, fresh_installation(worker, json_at(edited, "spec")));
    const json_t *first = fresh_installation(worker, spec);
    json_decref(spec);
    if (first && (!is_usable(worker->probe, first) || !still_shows(inquiry, first, edited)))
        return;
    bool has_fresh =
        first && repeat_fresh(inquiry, first) && is_usable(worker->probe, inquiry->fresh);
    if (has_fresh && !still_shows(inquiry, inquiry->fresh, edited))
        return;
    if (!has_fresh || !(reproduce_shortest(inquiry) || reproduce_other(inquiry)))
        note_unconfirmed(inquiry);
}

void confirm(Worker *worker, const Suspicion *suspicion)
{
    json_t *known = known_places(worker->probe, suspicion->fields);
    json_t *news = symptoms_at(suspicion->symptoms, known, false);
    Inquiry inquiry = {worker, suspicion, places_of(suspicion->symptoms), .fresh_run = {worker}};
    if (json_array_size(news))
        inquire(&inquiry);
    run_end(&inquiry.fresh_run);
    json_decref(inquiry.fresh);
    json_decref(inquiry.symptoms);
    json_decref(inquiry.places);
    json_decref(inquiry.other_places);
    json_decref(news);
    json_decref(known);
}
