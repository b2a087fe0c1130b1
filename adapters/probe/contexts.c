/* Finds a spec in which a field can be tried, where other fields stand in its way. */
#include "probe/internal.h"

enum { MOST_CHANGED_ALONE = 4, CHANGES_PER_BOUND_FIELD = 6 };

/* ---- Neighbours that block the operator ---- */

typedef enum { SPEC_WORKS, SPEC_DRAWS_COMPLAINT, SPEC_FAILS } SpecResult;

static SpecResult result_of(Worker *worker, const json_t *spec)
{
    Probe *probe = worker->probe;
    const json_t *fresh = fresh_installation(worker, spec);
    if (!is_usable(probe, fresh))
        return SPEC_FAILS;
    json_t *symptoms = find_symptoms(probe, fresh, fresh, NULL);
    char *complaint = new_complaint(probe->baseline, fresh);
    SpecResult result = json_object_size(symptoms) ? SPEC_FAILS
                        : complaint                ? SPEC_DRAWS_COMPLAINT
                                                   : SPEC_WORKS;
    free(complaint);
    json_decref(symptoms);
    return result;
}

/* Leaves out each guessed value that does not work alone. The switches have to stay. */
static json_t *without_blocking_fields(Worker *worker, const json_t *context)
{
    json_t *spec = json_incref((json_t *)context);
    const json_t *other;
    EACH_ITEM (other, dig(worker->probe->guesses, "fields")) {
        const json_t *keys = dig(other, "keys"), *value = value_at(context, keys);
        if (!json_is_string(value) || json_is_true(dig(other, "choice")) ||
            value_at(dig(other, "base"), keys))
            continue;
        json_t *alone = spec_with(dig(other, "base"), keys, value);
        if (result_of(worker, alone) != SPEC_WORKS) {
            json_t *smaller = spec_with(spec, keys, NULL);
            json_decref(spec);
            spec = smaller;
        }
        json_decref(alone);
    }
    return spec;
}

/* Its neighbours may work only together with the field, as a Secret's key does with its name. */
static json_t *with_own_value(const FieldState *field, const json_t *context)
{
    const json_t *last = json_array_get(field->values, json_array_size(field->values) - 1);
    return spec_with(context, dig(field->guesses, "keys"), last);
}

json_t *working_context(Worker *worker, const FieldState *field, const json_t *context)
{
    SpecResult best = result_of(worker, context);
    json_t *chosen = json_incref((json_t *)context);
    for (int i = 0; i < 2 && best != SPEC_WORKS; i++) {
        json_t *other =
            i ? without_blocking_fields(worker, context) : with_own_value(field, context);
        SpecResult result = result_of(worker, other);
        /* Without its neighbours the field may do nothing, so a mere complaint is borne then. */
        bool is_better = result < best && (best == SPEC_FAILS ||
                                           (i && !json_equal(other, dig(field->guesses, "base"))));
        json_decref(is_better ? chosen : other);
        chosen = is_better ? other : chosen;
        best = is_better ? result : best;
    }
    if (best != SPEC_FAILS)
        return chosen;
    json_decref(chosen);
    return NULL;
}

/* ---- Fields that a rule binds together ---- */

static bool is_accepted(Worker *worker, const json_t *spec)
{
    const json_t *fresh = fresh_installation(worker, spec);
    return fresh && !dig(fresh, "invalid");
}

/* The changes of a field are its values, then the one that is being tried, then its removal. */
static json_t *with_changes(const Probe *probe, const json_t *spec, const json_t *names,
                            size_t change, const json_t *tried)
{
    json_t *changed = json_incref((json_t *)spec), *name;
    EACH_ITEM (name, names) {
        const json_t *other = guesses_named(probe, name), *values = dig(other, "values");
        size_t count = json_array_size(values);
        count = count < CHANGES_PER_BOUND_FIELD - 2 ? count : CHANGES_PER_BOUND_FIELD - 2;
        const json_t *value = change < count ? json_array_get(values, change) : NULL;
        if (change == count && count && tried &&
            json_typeof(tried) == json_typeof(json_array_get(values, 0)))
            value = tried;
        json_t *next = other ? spec_with(changed, dig(other, "keys"), value) : NULL;
        json_decref(next ? changed : NULL);
        changed = next ? next : changed;
    }
    return changed;
}

/* If the others can change first, the edit is of one field, and only that is to blame. */
static json_t *accepted_edit(Worker *worker, const FieldState *field, const json_t *steps,
                             const json_t *names, size_t change)
{
    const json_t *from = json_array_get(steps, 0), *to = json_array_get(steps, 1);
    const json_t *tried = value_at(to, dig(field->guesses, "keys"));
    json_t *new_to = with_changes(worker->probe, to, names, change, tried), *edit = NULL;
    json_t *new_from = with_changes(worker->probe, from, names, change, tried);
    if (!json_equal(new_to, from) && is_accepted(worker, new_to)) {
        bool is_alone = is_accepted(worker, new_from);
        edit = json_pack("{sOsOs[s]}", "from", is_alone ? new_from : from, "to", new_to, "fields",
                         field->name);
        json_array_extend(dig(edit, "fields"), is_alone ? NULL : (json_t *)names);
    }
    json_decref(new_from);
    json_decref(new_to);
    return edit;
}

json_t *edit_with_bound_fields(Worker *worker, const FieldState *field, const json_t *from,
                               const json_t *to)
{
    json_t *bound = dig(field->guesses, "bound"), *edit = NULL;
    json_t *steps = json_pack("[OO]", from, to);
    size_t count = json_array_size(bound);
    /* Each of the fields is changed alone, and then all of them. */
    for (size_t i = 0; !edit && count && i <= count; i++) {
        if (i < count && i >= MOST_CHANGED_ALONE)
            continue;
        json_t *names = i < count ? json_pack("[O]", json_array_get(bound, i)) : json_incref(bound);
        for (size_t change = 0; !edit && change < CHANGES_PER_BOUND_FIELD; change++)
            edit = accepted_edit(worker, field, steps, names, change);
        json_decref(names);
    }
    json_decref(steps);
    return edit;
}
