/* Tries many fields in one edit, and narrows what goes wrong down to the few that it takes. */
#include "probe/internal.h"

enum { MOST_FIELDS_TO_BLAME = 3 };

typedef struct {
    Worker *worker;
    FieldState **fields;
    size_t count;
    bool is_removal;
    bool is_down; /* The operator, during the edit. */
} Combination;

/* What came of editing the first so many fields of a combination at once. */
typedef struct {
    json_t *steps;
    json_t *edited;
    json_t *symptoms; /* Those that no fault so far explains. NULL if the edit could not be made. */
} Attempt;

static json_t *steps_for(const Combination *combination, size_t count)
{
    const json_t *sample = combination->worker->probe->sample;
    json_t *without = json_deep_copy(sample);
    for (size_t i = 0; i < count; i++) {
        json_t *maps = parts_not_in(dig(combination->fields[i]->guesses, "base"), sample);
        json_object_update_recursive(without, maps);
        json_decref(maps);
    }
    json_t *with = json_incref(without);
    for (size_t i = 0; i < count; i++) {
        const FieldState *field = combination->fields[i];
        json_t *next = spec_with(with, dig(field->guesses, "keys"), field->plain_value);
        json_decref(with);
        with = next;
    }
    return combination->is_removal ? json_pack("[oo]", with, without)
                                   : json_pack("[oo]", without, with);
}

static Attempt attempt(const Combination *combination, size_t count)
{
    Probe *probe = combination->worker->probe;
    Attempt result = {steps_for(combination, count)};
    const json_t *to = json_array_get(result.steps, 1);
    const json_t *fresh = fresh_installation(combination->worker, to);
    ProbeTrial current = {combination->worker, .edits_while_down = combination->is_down};
    if (is_usable(probe, fresh) && is_usable(probe, install_fresh(&current, result.steps)))
        result.edited = json_incref((json_t *)edit_spec(&current, to));
    end_trial(&current);
    if (result.edited) {
        json_t *symptoms = find_symptoms(probe, fresh, result.edited, NULL);
        json_t *known = known_symptoms(probe, NULL);
        result.symptoms = symptoms_at(symptoms, known, false);
        json_decref(known);
        json_decref(symptoms);
    }
    return result;
}

static void attempt_free(Attempt *attempt)
{
    json_decref(attempt->steps);
    json_decref(attempt->edited);
    json_decref(attempt->symptoms);
}

static void move_field(const Combination *combination, size_t from, size_t to)
{
    FieldState *moved = combination->fields[from];
    memmove(&combination->fields[to + 1], &combination->fields[to],
            (from - to) * sizeof(FieldState *));
    combination->fields[to] = moved;
}

/* Places are compared without their type, and one may lie inside the other. */
static bool has_effect_at(const FieldState *field, const char *place)
{
    const char *own;
    json_t *unused;
    place = strchr(place, ' ');
    json_object_foreach (field->plain_places, own, unused)
        if (starts_with(strchr(own, ' '), place) || starts_with(place, strchr(own, ' ')))
            return true;
    return false;
}

/* The field whose value did not arrive is surely one of those to blame. */
static size_t put_lost_field_first(const Combination *combination, const char *place)
{
    size_t matches = 0, match = 0;
    for (size_t i = 0; i < combination->count; i++) {
        if (has_effect_at(combination->fields[i], place)) {
            matches++;
            match = i;
        }
    }
    if (matches == 1)
        move_field(combination, match, 0);
    return matches == 1;
}

static bool shows(const Combination *combination, size_t count, const char *place)
{
    Attempt result = attempt(combination, count);
    bool is_there = json_object_get(result.symptoms, place) != NULL;
    attempt_free(&result);
    return is_there;
}

/* The fewest leading fields that show the place, given that `enough` do and `too_few` do not. */
static size_t bisect(const Combination *combination, const char *place, size_t too_few,
                     size_t enough)
{
    while (too_few + 1 < enough && !must_stop(combination->worker->probe)) {
        size_t middle = too_few + (enough - too_few) / 2;
        *(shows(combination, middle, place) ? &enough : &too_few) = middle;
    }
    return enough;
}

static json_t *names_of(const Combination *combination, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_string(combination->fields[i]->name));
    return names;
}

/* Each bisection finds one more field that is needed, and moves it to the front. */
static void find_fields_to_blame(const Combination *combination, const char *place)
{
    size_t needed = put_lost_field_first(combination, place), enough = combination->count;
    /* With no field to start from the search is long, so first make sure that it was no race. */
    if (!needed && !shows(combination, enough, place))
        needed = enough;
    bool is_found = false;
    while (!is_found && needed < MOST_FIELDS_TO_BLAME && needed < enough) {
        enough = bisect(combination, place, needed, enough);
        move_field(combination, enough - 1, needed++);
        Attempt result = attempt(combination, needed);
        is_found = json_object_get(result.symptoms, place);
        json_t *names = names_of(combination, needed);
        if (is_found)
            confirm(combination->worker,
                    &(WrongEdit){names, result.steps, result.edited, result.symptoms});
        json_decref(names);
        attempt_free(&result);
    }
    if (!is_found) {
        json_t *names = names_of(combination, enough), *steps = steps_for(combination, enough);
        note_undecided(
            combination->worker->probe, names, steps,
            json_pack("{ss+}", "reason", "no edit of fewer fields showed this again: ", place));
        json_decref(steps);
        json_decref(names);
    }
}

static void try_halves(Combination combination, void (*try_half)(Combination))
{
    Combination first = combination, second = combination;
    first.count /= 2;
    second.fields += first.count;
    second.count -= first.count;
    try_half(first);
    try_half(second);
}

static void try_combination(Combination combination)
{
    if (combination.count < 2 || must_stop(combination.worker->probe))
        return;
    Attempt result = attempt(&combination, combination.count);
    /* Some fields exclude each other. Each half may still do. */
    if (!result.symptoms)
        try_halves(combination, try_combination);
    else if (json_object_size(result.symptoms))
        find_fields_to_blame(&combination, json_object_iter_key(json_object_iter(result.symptoms)));
    attempt_free(&result);
}

/* A start costs much, so a field gets one of its own only if its group goes wrong. */
static void try_group_while_down(Combination group)
{
    if (!group.count || must_stop(group.worker->probe))
        return;
    Attempt result = attempt(&group, group.count);
    bool is_wrong = json_object_size(result.symptoms) > 0;
    if (group.count > 1 && (is_wrong || !result.symptoms)) {
        try_halves(group, try_group_while_down);
    } else if (is_wrong) {
        json_t *names = names_of(&group, 1);
        confirm(group.worker, &(WrongEdit){names, result.steps, result.edited, result.symptoms,
                                           .was_down = true});
        json_decref(names);
    }
    attempt_free(&result);
}

/* A field that crashes or stalls the operator on its own would hide whatever the others do. */
static bool stops_the_operator(Probe *probe, const FieldState *field)
{
    json_t *names = json_pack("[s]", field->name), *places = known_symptoms(probe, names), *unused;
    const char *place;
    bool stops = holds_up_the_operator(probe, names);
    json_object_foreach (places, place, unused)
        stops |= starts_with(place, "crash") || starts_with(place, "refused") ||
                 starts_with(place, "loop");
    json_decref(places);
    json_decref(names);
    return stops;
}

static Combination combination_of(Worker *worker, FieldState *fields, size_t count, bool is_removal)
{
    Combination combination = {worker, xcalloc(count, sizeof(FieldState *)), 0, is_removal};
    for (size_t i = 0; i < count; i++)
        if (fields[i].plain_value && !stops_the_operator(worker->probe, &fields[i]))
            combination.fields[combination.count++] = &fields[i];
    return combination;
}

void try_combining(Worker *worker, FieldState *fields, size_t count, bool is_removal)
{
    Combination combination = combination_of(worker, fields, count, is_removal);
    try_combination(combination);
    free(combination.fields);
}

void try_while_down(Worker *worker, FieldState *fields, size_t count, bool is_removal)
{
    Combination group = combination_of(worker, fields, count, is_removal);
    group.is_down = true;
    try_group_while_down(group);
    free(group.fields);
}
