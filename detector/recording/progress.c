/* Tells from a resource's status whether its operator got as far in the sandbox as it can. */
#include "recording/recording.h"

static bool holds(const json_t *condition)
{
    return same_text(dig_text(condition, "status"), "True");
}

const json_t *find_condition(const json_t *resource, const char *type)
{
    const json_t *condition;
    EACH_ITEM (condition, dig(resource, "status.conditions"))
        if (same_text(dig_text(condition, "type"), type))
            return condition;
    return NULL;
}

static bool is_bad_news(const json_t *condition)
{
    static const char *const words[] = {
        "degraded", "error",     "errors",      "fail",    "failed",  "failing", "failure",
        "pending",  "not ready", "unavailable", "blocked", "stalled", NULL};
    return name_has_word(text_at(condition, "type"), words);
}

bool is_unmet(const json_t *condition)
{
    static const char *const goals[] = {"ready",    "available", "finished",
                                        "complete", "completed", NULL};
    if (is_bad_news(condition))
        return holds(condition);
    return !holds(condition) && name_has_word(text_at(condition, "type"), goals);
}

const json_t *worst_condition(const json_t *resource)
{
    const json_t *condition, *worst = NULL;
    EACH_ITEM (condition, dig(resource, "status.conditions"))
        if (is_unmet(condition) && (!worst || (is_bad_news(condition) && !is_bad_news(worst))))
            worst = condition;
    return worst;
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

/* A condition that holds in the cluster should hold in the sandbox too, whatever it is called. */
static bool is_behind(const json_t *live, const json_t *fresh)
{
    const json_t *condition;
    EACH_ITEM (condition, dig(fresh, "status.conditions"))
        if (is_unmet(condition) || (!holds(condition) && !is_bad_news(condition) &&
                                    holds(find_condition(live, dig_text(condition, "type")))))
            return true;
    return has_outdated_status(fresh) ||
           (json_object_size(dig(live, "status")) && !json_object_size(dig(fresh, "status"))) ||
           (holds(find_condition(live, "Ready")) && !find_condition(fresh, "Ready")) ||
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
