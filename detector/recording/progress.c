/* Tells from a resource's status whether its operator got as far in the sandbox as it can. */
#include "recording/recording.h"

static bool holds(const json_t *condition)
{
    return same_text(dig_text(condition, "status"), "True");
}

static bool holds_in(const json_t *resource, const char *type)
{
    const json_t *condition;
    EACH_ITEM (condition, dig(resource, "status.conditions"))
        if (same_text(dig_text(condition, "type"), type))
            return holds(condition);
    return false;
}

static bool is_unmet(const json_t *condition, const json_t *live)
{
    static const char *const good[] = {"ready",    "available", "finished",
                                       "complete", "completed", NULL};
    static const char *const bad[] = {"degraded",  "error",       "errors",  "fail",
                                      "failed",    "failing",     "failure", "pending",
                                      "not ready", "unavailable", NULL};
    const char *type = dig_text_or_empty(condition, "type");
    if (name_has_word(type, bad))
        return holds(condition);
    return !holds(condition) && (name_has_word(type, good) || holds_in(live, type));
}

const json_t *unmet_condition(const json_t *fresh, const json_t *live)
{
    const json_t *condition;
    EACH_ITEM (condition, dig(fresh, "status.conditions"))
        if (is_unmet(condition, live))
            return condition;
    return NULL;
}

bool has_outdated_status(const json_t *resource)
{
    const json_t *observed = dig(resource, "status.observedGeneration");
    return json_is_integer(observed) &&
           json_integer_value(observed) < json_integer_value(dig(resource, "metadata.generation"));
}

static bool has_other_phase(const json_t *live, const json_t *fresh, const char *path)
{
    return dig_text(live, path) && !same_text(dig_text(live, path), dig_text(fresh, path));
}

static bool is_behind(const json_t *live, const json_t *fresh)
{
    return unmet_condition(fresh, live) || has_outdated_status(fresh) ||
           (holds_in(live, "Ready") && !holds_in(fresh, "Ready")) ||
           has_other_phase(live, fresh, "status.phase") ||
           has_other_phase(live, fresh, "status.state");
}

static json_t *filled_fields(Pool *pool, const json_t *status)
{
    json_t *names = new_array(pool);
    const char *name;
    const json_t *value;
    EACH_FIELD (name, value, status)
        if (json_string_length(value) || json_array_size(value) || json_object_size(value))
            append(pool, names, new_text(pool, name));
    return names;
}

void note_progress(Pool *pool, json_t *sandbox, const json_t *live, const json_t *fresh,
                   bool has_read_pods)
{
    bool is_waiting = is_behind(live, fresh);
    if (!is_waiting && json_array_size(dig(fresh, "status.conditions")))
        return;
    put_text(pool, sandbox, "waitedFor", has_read_pods ? "pods" : is_waiting ? "readiness" : NULL);
    put(pool, sandbox, "statusFields", filled_fields(pool, dig(fresh, "status")));
}
