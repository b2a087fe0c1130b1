/* Tries the edits of one field. */
#include "probe/confirm.h"
#include "probe/rounds.h"
#include "probe/runs.h"
#include "probe/specs.h"
#include "probe/symptoms.h"

#include <ctype.h>

/* A trial that starts with one spec, and is edited to another and back. */
typedef struct {
    Worker *worker;
    Field *field;
    const json_t *start;
    const json_t *other;
    size_t edits;

    char *flaw;     /* Why one of the two specs fails even when fresh. */
    json_t *places; /* Where their fresh installations differ. NULL if that is not known. */
    bool has_effect;
    bool removes_objects;
    bool
        missed_way_back; /* The first edit did not lead to `other`, so the second proves nothing. */
} Walk;

static size_t count_markers(const json_t *installation)
{
    char *text = must(json_dumps(json_at(installation, "objects"), JSON_COMPACT));
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, "probe")); at++)
        count += isdigit((unsigned char)at[strlen("probe")]) != 0;
    free(text);
    return count;
}

static json_t *job_templates(const json_t *installation)
{
    json_t *templates = json_array(), *object;
    size_t i;
    json_array_foreach (json_at(installation, "objects"), i, object)
        if (equal(text_at(object, "kind"), "Job"))
            json_array_append(templates, json_at(object, "spec.template.spec"));
    json_t *plain =
        without_namespace(templates, text_at(installation, "resource.metadata.namespace"));
    json_decref(templates);
    return plain;
}

/* A field also has an effect if it reaches only a Job, text that varies, or what is waived. */
static void measure_effect(Walk *walk, const json_t *start, const json_t *other)
{
    json_t *comparison = compare_installations(walk->worker->probe, start, other);
    json_t *symptoms = symptoms_of_differences(comparison);
    json_t *jobs = job_templates(start), *other_jobs = job_templates(other);
    walk->places = places_of(symptoms);
    walk->removes_objects = lacks_objects_of(start, other);
    walk->has_effect =
        json_object_size(walk->places) || json_array_size(json_at(comparison, "undecided")) ||
        count_markers(start) != count_markers(other) || !json_equal(jobs, other_jobs) ||
        (walk->worker->probe->options->rules &&
         differs_without_waivers(walk->worker->probe, start, other));
    json_decref(other_jobs);
    json_decref(jobs);
    json_decref(symptoms);
    json_decref(comparison);
}

/* It ends the run at the first edit that goes wrong, since all that follows would be tainted. */
static void take_edits(Walk *walk, Run *run, const json_t *start, const json_t *other)
{
    Probe *probe = walk->worker->probe;
    json_t *fields = json_pack("[s]", walk->field->name), *route = json_pack("[O]", walk->start);
    for (size_t edit = 1; edit <= walk->edits && run->trial; edit++) {
        const json_t *fresh = edit % 2 ? other : start;
        json_array_append(route, json_at(fresh, "spec"));
        json_t *edited = json_incref((json_t *)run_edit(run, json_at(fresh, "spec")));
        json_t *doubts = json_array();
        json_t *symptoms = edited ? find_symptoms(probe, fresh, edited, doubts) : NULL;
        note_undecided(probe, fields, route, doubts);
        if (json_array_size(symptoms) || !is_in_state(edited, "quiet"))
            run_end(run);
        walk->missed_way_back |= edit == 1 && (!run->trial || json_array_size(doubts));
        if (json_array_size(symptoms))
            confirm(walk->worker, &(Suspicion){fields, route, edited, symptoms});
        json_decref(symptoms);
        json_decref(doubts);
        json_decref(edited);
    }
    json_decref(route);
    json_decref(fields);
}

static void take_walk(Walk *walk)
{
    Probe *probe = walk->worker->probe;
    const json_t *other = fresh_installation(walk->worker, walk->other);
    if (!other || (!is_in_state(other, "looping") && (walk->flaw = flaw_of(probe, other))))
        return;
    Run run = {walk->worker};
    json_t *route = json_pack("[OO]", walk->start, walk->other);
    json_t *start = json_incref((json_t *)run_install_fresh(&run, route));
    if (is_in_state(start, "looping")) {
        walk->has_effect = true;
        walk->missed_way_back = true;
    } else if (start && !(walk->flaw = flaw_of(probe, start))) {
        measure_effect(walk, start, other);
        walk->edits = walk->has_effect || walk->edits < 2 ? walk->edits : 2;
        take_edits(walk, &run, start, other);
    }
    run_end(&run);
    json_decref(start);
    json_decref(route);
}

static void walk_free(Walk *walk)
{
    free(walk->flaw);
    json_decref(walk->places);
}

/* Goes there and back. If the first edit goes wrong, the way back needs a trial of its own. */
static void walk_both_ways(Walk *walk)
{
    take_walk(walk);
    if (walk->missed_way_back) {
        Walk back = {walk->worker, walk->field, walk->other, walk->start, .edits = 1};
        take_walk(&back);
        walk_free(&back);
    }
}

static void note_walk(const Walk *walk, const json_t *base, const json_t *value)
{
    Field *field = walk->field;
    field->is_tried |= walk->flaw || walk->places || walk->has_effect;
    field->is_inert |= walk->places && !walk->has_effect;
    if (walk->has_effect)
        field->base = base;
    if (walk->flaw && value && !field->invalid)
        field->invalid = json_pack("{sssOso}", "field", field->name, "value", value, "reason",
                                   json_of_text(walk->flaw));
    if (field->next_round == ROUND_ADDING && value && !field->plain_value &&
        json_object_size(walk->places) && !walk->removes_objects) {
        field->plain_value = value;
        field->plain_places = json_incref(walk->places);
    }
}

/*
 * With a NULL value it removes the field. Three edits are needed, since an operator may fill in a
 * default only the first time that a field is absent.
 */
static bool try_value(Worker *worker, Field *field, const json_t *base, const json_t *value)
{
    json_t *variant = spec_with(base, json_at(field->plan, "keys"), value);
    Walk walk = {worker, field, variant, base, .edits = 3};
    if (!json_equal(variant, base)) {
        walk_both_ways(&walk);
        note_walk(&walk, base, value);
    }
    walk_free(&walk);
    json_decref(variant);
    return walk.has_effect;
}

static bool is_flag(const Field *field, const char *key)
{
    return json_is_true(json_at(field->plan, key));
}

static bool try_values(Worker *worker, Field *field, const json_t *base)
{
    const json_t *present = value_at(base, json_at(field->plan, "keys")), *value;
    bool has_effect = false;
    size_t i;
    json_array_foreach (json_at(field->plan, "values"), i, value) {
        if (json_equal(value, present))
            continue;
        has_effect |= try_value(worker, field, base, value);
        /* One value stands for all free ones. If true does something, false is tried as a change.
         */
        if (!is_flag(field, "choice") || (json_is_boolean(value) && has_effect))
            break;
    }
    if (present && !is_flag(field, "required"))
        has_effect |= try_value(worker, field, base, NULL);
    return has_effect;
}

void try_adding(Worker *worker, Field *field)
{
    try_values(worker, field, json_at(field->plan, "base"));
}

void try_in_contexts(Worker *worker, Field *field)
{
    const json_t *context;
    size_t i;
    if (field->base && !is_flag(field, "switch"))
        return;
    json_array_foreach (json_at(field->plan, "contexts"), i, context)
        if (try_values(worker, field, context) && !is_flag(field, "switch"))
            return;
}

void try_changing(Worker *worker, Field *field)
{
    const json_t *keys = json_at(field->plan, "keys"), *values = json_at(field->plan, "values");
    for (size_t i = 1; field->base && i < json_array_size(values); i++) {
        json_t *before = spec_with(field->base, keys, json_array_get(values, i - 1));
        json_t *after = spec_with(field->base, keys, json_array_get(values, i));
        Walk walk = {worker, field, after, before, .edits = 2};
        walk_both_ways(&walk);
        walk_free(&walk);
        json_decref(after);
        json_decref(before);
    }
}
