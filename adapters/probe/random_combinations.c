/* Installs resources that set several fields at random, where a spec file is most often wrong. */
#include "probe/internal.h"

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
    const json_t *context = draw(state, 2) ? draw_from(state, dig(guesses, "contexts")) : NULL;
    json_t *needed = parts_not_in(context ? context : dig(guesses, "base"), probe->sample);
    json_t *prepared = json_deep_copy(spec);
    json_object_update_recursive(prepared, needed);
    const json_t *value = draw_from(state, dig(guesses, "values"));
    json_t *result = spec_with(prepared, dig(guesses, "keys"), value);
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

/* NULL if the fields have no other combination to give. The caller holds the probe's lock. */
static const json_t *draw_new_spec(Probe *probe)
{
    for (size_t i = 0; i < MOST_REPEATS; i++) {
        json_t *spec = draw_spec(probe, &probe->random_state);
        if (!json_equal(spec, probe->sample) && !has_item(probe->drawn, spec)) {
            json_array_append_new(probe->drawn, spec);
            return spec;
        }
        json_decref(spec);
    }
    return NULL;
}

void try_random_combination(Worker *worker)
{
    Probe *probe = worker->probe;
    bool is_audited = false;
    for (size_t i = 0; !is_audited && i < MOST_TRIES_PER_COMBINATION && !must_stop(probe); i++) {
        pthread_mutex_lock(&probe->lock);
        const json_t *spec = probe->has_drawn_all ? NULL : draw_new_spec(probe);
        probe->has_drawn_all = !spec;
        pthread_mutex_unlock(&probe->lock);
        is_audited = spec && is_usable(probe, fresh_installation(worker, spec));
    }
    pthread_mutex_lock(&probe->lock);
    probe->combinations += is_audited;
    pthread_mutex_unlock(&probe->lock);
}
