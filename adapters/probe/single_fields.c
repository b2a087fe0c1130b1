/* Tries the edits of one field. */
#include "probe/disturbances.h"
#include "probe/refusals.h"

#include <ctype.h>

/* A trial that starts with one spec, and is edited to another and back. */
typedef struct {
    Worker *worker;
    const json_t *fields; /* The names of those in which the two specs differ. */
    const json_t *start;
    const json_t *other;
    size_t edits;

    char *problem; /* Why one of the two specs fails even when fresh. */
    bool is_problem_of_other;
    bool is_refused; /* The server does not even take that spec. */
    json_t *places;  /* Where their fresh installations differ. NULL if that is not known. */
    bool has_effect;
    bool removes_objects;
    /* The first edit did not lead to `other`, so the second proves nothing. */
    bool missed_way_back;
    json_t *first_wrong_edit; /* {"steps", "edited", "symptoms"}, until the way back is tried. */
} RoundTrip;

static size_t count_markers(const json_t *installation)
{
    char *text = must(json_dumps(dig(installation, "objects"), JSON_COMPACT));
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, "probe")); at++)
        count += isdigit((unsigned char)at[strlen("probe")]) != 0;
    free(text);
    return count;
}

static json_t *job_templates(const json_t *installation)
{
    json_t *templates = json_array(), *object;
    EACH_ITEM (object, dig(installation, "objects"))
        if (same_text(text_at(object, "kind"), "Job"))
            json_array_append(templates, dig(object, "spec.template.spec"));
    json_t *plain =
        without_namespace(templates, text_at(installation, "resource.metadata.namespace"));
    json_decref(templates);
    return plain;
}

/* A field also has an effect if it reaches only a Job, text that varies, or what is waived. */
static void measure_effect(RoundTrip *trip, const json_t *start, const json_t *other)
{
    Probe *probe = trip->worker->probe;
    const json_t *rules = probe->options->rules;
    json_t *jobs = job_templates(start), *other_jobs = job_templates(other),
           *undecided = json_array();
    json_t *unwaived = rules ? find_differences(probe, NULL, start, other, NULL) : NULL;
    trip->places = find_differences(probe, rules, start, other, undecided);
    trip->removes_objects = lacks_objects_of(dig(start, "objects"), dig(other, "objects"));
    trip->has_effect = json_object_size(trip->places) || json_object_size(unwaived) ||
                       json_array_size(undecided) || count_markers(start) != count_markers(other) ||
                       !json_equal(jobs, other_jobs);
    json_decref(unwaived);
    json_decref(undecided);
    json_decref(other_jobs);
    json_decref(jobs);
}

/* An operator that names the field in a complaint has refused the value, and not ignored it. */
static char *complaint_about_field(const RoundTrip *trip, const json_t *start, const json_t *other)
{
    const char *key = strrchr(json_string_value(json_array_get(trip->fields, 0)), '.');
    char *complaint = new_complaint(other, start), *problem = NULL;
    if (complaint && key && strstr(complaint, key))
        problem = xprintf("the operator refuses it: %s", complaint);
    free(complaint);
    return problem;
}

static void count_judged_edit(Probe *probe)
{
    pthread_mutex_lock(&probe->lock);
    probe->judged_edits++;
    pthread_mutex_unlock(&probe->lock);
}

/* An operator may just have paused, and a second look costs far less than a second run. */
static json_t *edit_and_compare(ProbeTrial *current, const json_t *fresh, json_t *undecided)
{
    Probe *probe = current->worker->probe;
    const json_t *edited = edit_spec(current, dig(fresh, "spec"));
    json_t *symptoms = edited ? find_symptoms(probe, fresh, edited, undecided) : NULL;
    if (!json_object_size(symptoms) || !has_come_to_rest(edited))
        return symptoms;
    json_decref(symptoms);
    json_array_clear(undecided);
    edited = wait_again(current, PATIENCE_USUAL);
    return edited ? find_symptoms(probe, fresh, edited, undecided) : NULL;
}

/* It stops at the first edit that goes wrong, since later ones would start from a wrong state. */
static void take_edits(RoundTrip *trip, ProbeTrial *current, const json_t *start,
                       const json_t *other)
{
    Probe *probe = trip->worker->probe;
    const json_t *fields = trip->fields;
    json_t *steps = json_pack("[O]", trip->start);
    for (size_t edit = 1; edit <= trip->edits && current->trial; edit++) {
        const json_t *fresh = edit % 2 ? other : start;
        json_array_append(steps, dig(fresh, "spec"));
        json_t *before = json_incref(current->last);
        json_t *undecided = json_array(), *entry;
        json_t *symptoms = edit_and_compare(current, fresh, undecided);
        json_t *edited = json_incref(symptoms ? current->last : NULL);
        EACH_ITEM (entry, undecided)
            note_undecided(probe, fields, steps, json_incref(entry));
        if (trip->has_effect && has_come_to_rest(edited) && !json_object_size(symptoms))
            count_judged_edit(probe);
        if (edit <= 2 && has_come_to_rest(edited) && !json_object_size(symptoms) &&
            !json_array_size(undecided))
            note_update(probe, fields, before, edited);
        json_decref(before);
        if (json_object_size(symptoms) || !has_come_to_rest(edited))
            end_trial(current);
        trip->missed_way_back |= edit == 1 && (!current->trial || json_array_size(undecided));
        if (json_object_size(symptoms) && edit == 1 && trip->edits > 1)
            trip->first_wrong_edit =
                json_pack("{sOsOsO}", "steps", steps, "edited", edited, "symptoms", symptoms);
        else if (json_object_size(symptoms))
            confirm(trip->worker, &(WrongEdit){fields, steps, edited, symptoms});
        json_decref(symptoms);
        json_decref(undecided);
        json_decref(edited);
    }
    json_decref(steps);
}

static void make_trip(RoundTrip *trip)
{
    Probe *probe = trip->worker->probe;
    const json_t *other = fresh_installation(trip->worker, trip->other);
    if (other && !is_in_state(other, TRIAL_LOOPING))
        trip->problem = why_unusable(probe, other);
    trip->is_problem_of_other = trip->problem != NULL;
    trip->is_refused = dig(other, "invalid") != NULL;
    if (!other || trip->problem)
        return;
    ProbeTrial current = {trip->worker};
    json_t *steps = json_pack("[OO]", trip->start, trip->other);
    json_t *start = json_incref((json_t *)install_fresh(&current, steps));
    note_lacked_verbs(probe, trip->fields, other, start);
    trip->is_refused = dig(start, "invalid") != NULL;
    if (is_in_state(start, TRIAL_LOOPING)) {
        trip->has_effect = true;
        trip->missed_way_back = true;
    } else if (start && !(trip->problem = why_unusable(probe, start))) {
        measure_effect(trip, start, other);
        trip->problem = trip->has_effect ? NULL : complaint_about_field(trip, start, other);
        trip->edits = trip->has_effect || trip->edits < 2 ? trip->edits : 2;
        take_edits(trip, &current, start, other);
    } else if (is_in_state(start, TRIAL_CRASHED)) {
        end_trial(&current);
        confirm_panic(trip->worker, trip->fields, trip->other, start);
    }
    end_trial(&current);
    json_decref(start);
    json_decref(steps);
}

static void trip_free(RoundTrip *trip)
{
    free(trip->problem);
    json_decref(trip->places);
}

/*
 * Goes there and back. If the first edit goes wrong, the way back needs a trial of its own. That
 * one leads away from the sample, and so is the more natural example if both show the same.
 */
static void edit_both_ways(RoundTrip *trip)
{
    make_trip(trip);
    if (trip->missed_way_back) {
        RoundTrip back = {trip->worker, trip->fields, trip->other, trip->start, .edits = 1};
        make_trip(&back);
        trip_free(&back);
    }
    json_t *wrong = trip->first_wrong_edit;
    if (wrong)
        confirm(trip->worker, &(WrongEdit){trip->fields, dig(wrong, "steps"), dig(wrong, "edited"),
                                           dig(wrong, "symptoms")});
    json_decref(wrong);
}

static bool is_flag(const FieldState *field, const char *key)
{
    return json_is_true(dig(field->guesses, key));
}

static void note_trip(FieldState *field, const RoundTrip *trip, const json_t *value)
{
    /* A removal that only brings back the default says nothing about the field's other values. */
    bool is_telling = json_array_size(field->values) || is_flag(field, "map");
    field->is_tried |= trip->problem || (trip->places && is_telling) || trip->has_effect;
    field->changed_nothing |= trip->places && !trip->has_effect && is_telling;
    if (trip->has_effect) {
        json_decref(field->base);
        field->base = json_incref(
            (json_t *)(json_array_size(trip->fields) > 1 && value ? trip->start : trip->other));
    }
    if (trip->problem && value && !field->invalid) {
        char *reason =
            xprintf("%s%s", trip->is_problem_of_other ? "even without it, " : "", trip->problem);
        field->invalid = json_pack("{sssOso}", "field", field->name, "value", value, "reason",
                                   json_of_text(reason));
        free(reason);
    }
    bool is_alone =
        json_array_size(trip->fields) == 1 && json_equal(trip->other, dig(field->guesses, "base"));
    if (field->next_round == ROUND_ADDING && is_alone && value && !field->plain_value &&
        json_object_size(trip->places) && !trip->removes_objects) {
        field->plain_value = value;
        field->plain_places = json_incref(trip->places);
    }
}

/* A guess that fails is replaced once, by the values that the message names. */
static bool takes_values_from_problem(FieldState *field, const RoundTrip *trip, const json_t *value)
{
    bool has_guesses = field->values == dig(field->guesses, "values") && !field->base;
    json_t *values = value && has_guesses && trip->problem && !trip->is_problem_of_other
                         ? values_from_refusal(trip->problem, value)
                         : NULL;
    bool has_any = json_array_size(values) > 0;
    json_decref(has_any ? field->values : values);
    field->values = has_any ? values : field->values;
    return has_any;
}

/*
 * With a NULL value it removes the field. Three edits are needed, since an operator may fill in a
 * default only the first time that a field is absent.
 */
static bool try_value(Worker *worker, FieldState *field, const json_t *base, const json_t *value)
{
    json_t *variant = spec_with(base, dig(field->guesses, "keys"), value);
    json_t *name = json_pack("[s]", field->name), *bound = NULL;
    RoundTrip trip = {worker, name, variant, base, .edits = 3};
    if (!json_equal(variant, base))
        edit_both_ways(&trip);
    if (trip.is_refused && (bound = edit_with_bound_fields(worker, field, base, variant))) {
        trip_free(&trip);
        trip = (RoundTrip){worker, dig(bound, "fields"), dig(bound, "to"), dig(bound, "from"),
                           .edits = 3};
        edit_both_ways(&trip);
    }
    if (!takes_values_from_problem(field, &trip, value))
        note_trip(field, &trip, value);
    trip_free(&trip);
    json_decref(bound);
    json_decref(name);
    json_decref(variant);
    return trip.has_effect;
}

static void try_values(Worker *worker, FieldState *field, const json_t *base)
{
    const json_t *present = value_at(base, dig(field->guesses, "keys")), *value;
    const json_t *values = field->values;
    bool is_choice = is_flag(field, "choice") || values != dig(field->guesses, "values");
    bool has_effect = false;
    EACH_ITEM (value, values) {
        if (json_equal(value, present))
            continue;
        has_effect |= try_value(worker, field, base, value);
        if (field->values != values) {
            try_values(worker, field, base);
            return;
        }
        /* Only a choice has each value tried here. Other values, and false, come as changes. */
        if (!is_choice || (json_is_boolean(value) && has_effect))
            break;
    }
    if (present && !is_flag(field, "required"))
        try_value(worker, field, base, NULL);
}

void try_adding(Worker *worker, FieldState *field)
{
    try_values(worker, field, dig(field->guesses, "base"));
}

void try_in_contexts(Worker *worker, FieldState *field)
{
    const json_t *context;
    EACH_ITEM (context, dig(field->guesses, "contexts")) {
        if (field->base && !is_flag(field, "switch"))
            return;
        json_t *base = working_context(worker, field, context);
        if (base && !json_equal(base, dig(field->guesses, "base")))
            try_values(worker, field, base);
        json_decref(base);
    }
}

/* Such a value may well be refused or mean "unset", so only a crash counts. */
static void try_extreme(Worker *worker, const FieldState *field, const json_t *base,
                        const json_t *value)
{
    ProbeTrial current = {worker};
    json_t *steps = json_pack("[o]", spec_with(base, dig(field->guesses, "keys"), value));
    json_t *installation = json_incref((json_t *)install_spec(&current, steps));
    end_trial(&current);
    json_t *name = json_pack("[s]", field->name);
    confirm_panic(worker, name, base, installation);
    json_decref(name);
    json_decref(installation);
    json_decref(steps);
}

/* A field may have an effect by itself, and yet be parsed only once its switch is on. */
static void try_extremes(Worker *worker, const FieldState *field)
{
    const json_t *extremes = field->base ? dig(field->guesses, "extremes") : NULL, *extreme;
    const json_t *context = dig(field->guesses, "switchedOn");
    bool has_other_context = json_array_size(extremes) && context &&
                             !json_equal(context, field->base) &&
                             is_usable(worker->probe, fresh_installation(worker, context));
    EACH_ITEM (extreme, extremes) {
        try_extreme(worker, field, field->base, extreme);
        if (has_other_context)
            try_extreme(worker, field, context, extreme);
    }
}

void try_changing(Worker *worker, FieldState *field)
{
    const json_t *keys = dig(field->guesses, "keys");
    json_t *name = json_pack("[s]", field->name);
    for (size_t i = 1; field->base && i < json_array_size(field->values); i++) {
        json_t *before = spec_with(field->base, keys, json_array_get(field->values, i - 1));
        json_t *after = spec_with(field->base, keys, json_array_get(field->values, i));
        RoundTrip trip = {worker, name, after, before, .edits = 2};
        edit_both_ways(&trip);
        trip_free(&trip);
        json_decref(after);
        json_decref(before);
    }
    json_decref(name);
    try_extremes(worker, field);
}
