/* Tries many fields in one edit, and narrows what goes wrong down to the few that it takes. */
#include "probe/confirm.h"
#include "probe/rounds.h"
#include "probe/runs.h"
#include "probe/specs.h"
#include "probe/symptoms.h"

enum { MOST_CULPRITS = 3 };

typedef struct {
    Worker *worker;
    Field **fields;
    size_t count;
    bool is_removal;
} Combination;

/* What came of editing the first so many fields of a combination at once. */
typedef struct {
    json_t *route;
    json_t *edited;
    json_t *symptoms; /* Those that no fault so far explains. NULL if the edit could not be made. */
} Attempt;

static json_t *route_for(const Combination *combination, size_t count)
{
    const json_t *sample = combination->worker->probe->sample;
    json_t *without = json_deep_copy(sample);
    for (size_t i = 0; i < count; i++) {
        json_t *maps = parts_not_in(json_at(combination->fields[i]->plan, "base"), sample);
        json_object_update_recursive(without, maps);
        json_decref(maps);
    }
    json_t *with = json_incref(without);
    for (size_t i = 0; i < count; i++) {
        const Field *field = combination->fields[i];
        json_t *next = spec_with(with, json_at(field->plan, "keys"), field->plain_value);
        json_decref(with);
        with = next;
    }
    return combination->is_removal ? json_pack("[oo]", with, without)
                                   : json_pack("[oo]", without, with);
}

static bool is_sound(const Probe *probe, const json_t *fresh)
{
    char *flaw = fresh ? flaw_of(probe, fresh) : NULL;
    free(flaw);
    return fresh && !flaw;
}

static Attempt attempt(const Combination *combination, size_t count)
{
    Probe *probe = combination->worker->probe;
    Attempt result = {route_for(combination, count)};
    const json_t *to = json_array_get(result.route, 1);
    const json_t *fresh = fresh_installation(combination->worker, to);
    Run run = {combination->worker};
    if (is_sound(probe, fresh) && is_sound(probe, run_install_fresh(&run, result.route)))
        result.edited = json_incref((json_t *)run_edit(&run, to));
    run_end(&run);
    if (result.edited) {
        json_t *symptoms = find_symptoms(probe, fresh, result.edited, NULL);
        json_t *known = known_places(probe, NULL);
        result.symptoms = symptoms_at(symptoms, known, false);
        json_decref(known);
        json_decref(symptoms);
    }
    return result;
}

static void attempt_free(Attempt *attempt)
{
    json_decref(attempt->route);
    json_decref(attempt->edited);
    json_decref(attempt->symptoms);
}

static bool shows(const Attempt *attempt, const char *place)
{
    json_t *places = places_of(attempt->symptoms);
    bool is_there = json_object_get(places, place) != NULL;
    json_decref(places);
    return is_there;
}

static void move_field(const Combination *combination, size_t from, size_t to)
{
    Field *moved = combination->fields[from];
    memmove(&combination->fields[to + 1], &combination->fields[to], (from - to) * sizeof(Field *));
    combination->fields[to] = moved;
}

/* Places are compared without their type, and one may lie inside the other. */
static bool has_effect_at(const Field *field, const char *place)
{
    const char *own;
    json_t *unused;
    place = strchr(place, ' ');
    json_object_foreach (field->plain_places, own, unused)
        if (has_prefix(strchr(own, ' '), place) || has_prefix(place, strchr(own, ' ')))
            return true;
    return false;
}

/* The field whose value did not arrive is surely one of those to blame. */
static size_t put_victim_first(const Combination *combination, const char *place)
{
    size_t victims = 0, victim = 0;
    for (size_t i = 0; i < combination->count; i++) {
        if (has_effect_at(combination->fields[i], place)) {
            victims++;
            victim = i;
        }
    }
    if (victims == 1)
        move_field(combination, victim, 0);
    return victims == 1;
}

/* The fewest leading fields that show the place, given that `enough` do and `too_few` do not. */
static size_t bisect(const Combination *combination, const char *place, size_t too_few,
                     size_t enough)
{
    while (too_few + 1 < enough && !must_stop(combination->worker->probe)) {
        size_t middle = too_few + (enough - too_few) / 2;
        Attempt result = attempt(combination, middle);
        *(shows(&result, place) ? &enough : &too_few) = middle;
        attempt_free(&result);
    }
    return enough;
}

static void confirm_culprits(const Combination *combination, size_t count, const Attempt *result)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_string(combination->fields[i]->name));
    confirm(combination->worker,
            &(Suspicion){names, result->route, result->edited, result->symptoms});
    json_decref(names);
}

static bool shows_again(const Combination *combination, const char *place)
{
    Attempt result = attempt(combination, combination->count);
    bool is_there = shows(&result, place);
    attempt_free(&result);
    return is_there;
}

/* Each bisection finds one more field that is needed, and moves it to the front. */
static void find_culprits(const Combination *combination, const char *place)
{
    size_t needed = put_victim_first(combination, place), enough = combination->count;
    /* With no field to start from, the search is long. Do not make it for a race. */
    if (!needed && !shows_again(combination, place))
        needed = enough;
    bool is_found = false;
    while (!is_found && needed < MOST_CULPRITS && needed < enough) {
        enough = bisect(combination, place, needed, enough);
        move_field(combination, enough - 1, needed++);
        Attempt result = attempt(combination, needed);
        is_found = shows(&result, place);
        if (is_found)
            confirm_culprits(combination, needed, &result);
        attempt_free(&result);
    }
    if (!is_found) {
        json_t *names = json_array(), *route = route_for(combination, enough);
        for (size_t i = 0; i < enough; i++)
            json_array_append_new(names, json_string(combination->fields[i]->name));
        json_t *doubts =
            json_pack("[{ss+}]", "reason", "no edit of fewer fields showed this again: ", place);
        note_undecided(combination->worker->probe, names, route, doubts);
        json_decref(doubts);
        json_decref(route);
        json_decref(names);
    }
}

static void try_combination(Combination combination)
{
    if (combination.count < 2 || must_stop(combination.worker->probe))
        return;
    Attempt result = attempt(&combination, combination.count);
    json_t *places = places_of(result.symptoms);
    /* Some fields exclude each other. Each half may still do. */
    if (!result.symptoms) {
        Combination first = combination, second = combination;
        first.count /= 2;
        second.fields += first.count;
        second.count -= first.count;
        try_combination(first);
        try_combination(second);
    } else if (json_object_size(places)) {
        find_culprits(&combination, json_object_iter_key(json_object_iter(places)));
    }
    json_decref(places);
    attempt_free(&result);
}

/* A field that crashes or stalls the operator on its own would hide whatever the others do. */
static bool stops_the_operator(Probe *probe, const Field *field)
{
    json_t *names = json_pack("[s]", field->name), *places = known_places(probe, names), *unused;
    const char *place;
    bool stops = false;
    json_object_foreach (places, place, unused)
        stops |=
            has_prefix(place, "crash") || has_prefix(place, "refused") || has_prefix(place, "loop");
    json_decref(places);
    json_decref(names);
    return stops;
}

void try_combining(Worker *worker, Field *fields, size_t count, bool is_removal)
{
    Combination combination = {worker, xcalloc(count, sizeof(Field *)), 0, is_removal};
    for (size_t i = 0; i < count; i++)
        if (fields[i].plain_value && !stops_the_operator(worker->probe, &fields[i]))
            combination.fields[combination.count++] = &fields[i];
    try_combination(combination);
    free(combination.fields);
}
