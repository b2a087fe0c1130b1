/* Installs resources that set several fields at random, where a spec file is most often wrong. */
#include "probe/internal.h"
#include "support/terminal.h"
#include "support/threads.h"

/* With many more fields, nearly every resource would hold something that the operator refuses. */
enum { FEWEST_FIELDS = 2, MOST_FIELDS = 12 };
/* A combination on which the operator fails is replaced, but not for ever. */
enum { MOST_TRIES_PER_COMBINATION = 3, MOST_REPEATS = 100 };

/* A linear congruential generator with Knuth's constants, so that every machine draws the same. */
static size_t draw(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % count;
}

static const json_t *draw_from(uint64_t *state, const json_t *array)
{
    return json_array_size(array) ? json_array_get(array, draw(state, json_array_size(array)))
                                  : NULL;
}

/* Half of the time, the field comes with the switches and neighbours that it seems to need. */
static json_t *with_field(const Probe *probe, const json_t *spec, const json_t *guesses,
                          uint64_t *state)
{
    const json_t *context = draw(state, 2) ? draw_from(state, json_at(guesses, "contexts")) : NULL;
    json_t *needed = parts_not_in(context ? context : json_at(guesses, "base"), probe->sample);
    json_t *prepared = json_deep_copy(spec);
    json_object_update_recursive(prepared, needed);
    const json_t *value = draw_from(state, json_at(guesses, "values"));
    json_t *result = spec_with(prepared, json_at(guesses, "keys"), value);
    json_decref(prepared);
    json_decref(needed);
    return result;
}

/* One field that is refused would waste the others. The rounds try such fields one at a time. */
static json_t *draw_spec(const Probe *probe, uint64_t *state)
{
    json_t *spec = json_incref(probe->sample);
    size_t count = FEWEST_FIELDS + draw(state, MOST_FIELDS - FEWEST_FIELDS + 1);
    for (size_t i = 0; i < count; i++) {
        const FieldState *field = &probe->fields[draw(state, probe->field_count)];
        json_t *longer = with_field(probe, spec, field->guesses, state);
        bool is_refused = is_said_to_be_refused(probe, longer);
        json_decref(is_refused ? longer : spec);
        spec = is_refused ? spec : longer;
    }
    return spec;
}

typedef struct {
    Probe *probe;
    pthread_mutex_t lock; /* Over the rest. */
    uint64_t state;
    json_t *drawn;
    size_t under_way;
    size_t judged;
} Combinations;

/* NULL if the fields have no other combination to give. */
static json_t *draw_new_spec(Combinations *shared)
{
    for (size_t i = 0; i < MOST_REPEATS; i++) {
        json_t *spec = draw_spec(shared->probe, &shared->state);
        if (!json_equal(spec, shared->probe->sample) && !has_item(shared->drawn, spec)) {
            json_array_append_new(shared->drawn, spec);
            return spec;
        }
        json_decref(spec);
    }
    return NULL;
}

static const json_t *take_spec(Combinations *shared)
{
    size_t wanted = shared->probe->options->combinations;
    pthread_mutex_lock(&shared->lock);
    bool needs_more = shared->judged + shared->under_way < wanted &&
                      json_array_size(shared->drawn) < wanted * MOST_TRIES_PER_COMBINATION;
    const json_t *spec = needs_more ? draw_new_spec(shared) : NULL;
    shared->under_way += spec != NULL;
    show_progress("%zu of %zu random combinations audited", shared->judged, wanted);
    pthread_mutex_unlock(&shared->lock);
    return spec;
}

static void *install_each(void *context)
{
    Combinations *shared = context;
    Worker worker = {shared->probe};
    for (const json_t *spec; !must_stop(shared->probe) && (spec = take_spec(shared));) {
        bool is_judged = is_usable(shared->probe, fresh_installation(&worker, spec));
        pthread_mutex_lock(&shared->lock);
        shared->under_way--;
        shared->judged += is_judged;
        pthread_mutex_unlock(&shared->lock);
    }
    trial_close(worker.idle_trial);
    return NULL;
}

size_t install_random_combinations(Probe *probe, size_t threads)
{
    Combinations shared = {probe, .state = 1, .drawn = json_array()};
    pthread_mutex_init(&shared.lock, NULL);
    run_on_threads(threads, install_each, &shared);
    pthread_mutex_destroy(&shared.lock);
    json_decref(shared.drawn);
    return shared.judged;
}
