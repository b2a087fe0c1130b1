/* Follows the library's repair plan. Whether a step is safe is decided there, and not here. */
#include "fix/plan.h"

#include "audit/inspection.h"
#include "fix/findings.h"

static json_t *object_at(const json_t *report, const json_t *index)
{
    return json_array_get(json_at(report, "objects"), (size_t)json_integer_value(index));
}

json_t *object_of_step(const json_t *report, const json_t *step)
{
    return object_at(report, json_at(step, "object"));
}

const json_t *step_for(const json_t *report, const json_t *object)
{
    const json_t *own = entry_for_object(report, name_in(object));
    size_t i;
    const json_t *step;
    json_array_foreach (json_at(report, "plan"), i, step)
        if (object_of_step(report, step) == own)
            return step;
    return NULL;
}

static bool waits_for(const json_t *report, const json_t *step, const json_t *object)
{
    const json_t *own = entry_for_object(report, name_in(object));
    size_t i;
    const json_t *index;
    json_array_foreach (json_at(step, "waitsFor"), i, index)
        if (object_at(report, index) == own)
            return true;
    return false;
}

void mark_done(json_t *done, const json_t *object, json_t *after)
{
    char *key = object_key(object);
    json_object_set(done, key, after ? after : json_null());
    free(key);
}

/* A stored patch is no success for a waiting step if admission took out what that step needs. */
static bool has_succeeded(const json_t *awaited, const json_t *waiting, const json_t *done)
{
    char *key = object_key(awaited);
    const json_t *after = json_object_get(done, key);
    free(key);
    return after && !waits_for(after, step_for(after, waiting), awaited);
}

static const char *still_waiting_for(const json_t *awaited, Failure *space)
{
    failed(space, "until %s %s is repaired, it could refer to nothing, or lead to no pod or port",
           text_at(awaited, "kind"), text_at(awaited, "name"));
    return space->message;
}

const char *reason_to_withhold(const json_t *report, const json_t *step, const json_t *done,
                               Failure *space)
{
    const json_t *object = object_of_step(report, step);
    if (!has_patch(object))
        return "no patch can repair this";
    if (json_at(step, "withheld"))
        return text_at(step, "withheld");
    size_t i;
    const json_t *index;
    json_array_foreach (json_at(step, "waitsFor"), i, index)
        if (!has_succeeded(object_at(report, index), object, done))
            return still_waiting_for(object_at(report, index), space);
    return NULL;
}

void drop_step(json_t *entry, const json_t *object)
{
    json_t *plan = json_array();
    size_t i;
    json_t *step;
    json_array_foreach (json_at(entry, "plan"), i, step) {
        if (object_of_step(entry, step) == object)
            continue;
        json_t *copy = json_copy(step);
        if (waits_for(entry, step, object) && !json_at(step, "withheld"))
            json_object_set_new(copy, "withheld",
                                json_of_text(still_waiting_for(object, &(Failure){0})));
        json_array_append_new(plan, copy);
    }
    json_object_set_new(entry, "plan", plan);
}
