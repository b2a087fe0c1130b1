/* Applies the health rules that hold for every kind, and picks the worst result of a list. */
#include "health/health.h"

#include "secrets/in_text.h"
#include "secrets/mask.h"

enum { MAX_MESSAGE_CHARACTERS = 400 };

const char *const health_words[] = {"",       "Current", "InProgress", "Unknown", "Terminating",
                                    "Failed", NULL};

typedef struct {
    const json_t *object;
    int64_t now;
} Arguments;

bool health_condition_is(const json_t *condition, const char *type, const char *status)
{
    return same_text(dig_text(condition, "type"), type) &&
           same_text(dig_text(condition, "status"), status);
}

const json_t *health_condition(const HealthInput *input, const char *type, const char *status)
{
    const json_t *condition;
    EACH_ITEM (condition, input->conditions)
        if (health_condition_is(condition, type, status))
            return condition;
    return NULL;
}

/* A controller may put a whole stack trace in a condition. */
static const char *one_short_line(Pool *pool, const char *message)
{
    const char *end = message;
    for (int count = 0; *end && count < MAX_MESSAGE_CHARACTERS; count++)
        next_code_point(&end);
    char *line = copy_bytes(pool, message, (size_t)(end - message));
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = ' ';
    return *end ? format_text(pool, "%s...", line) : line;
}

const char *quote_condition(Pool *pool, const json_t *condition)
{
    const char *reason = text_at(condition, "reason");
    const char *message = text_at(condition, "message");
    Text text = {.pool = pool};
    text_add_format(&text, "%s is %s", text_at(condition, "type"), text_at(condition, "status"));
    if (*reason)
        text_add_format(&text, " (%s)", reason);
    if (*message)
        text_add_listed(&text, ": ", message_holds_secret(message) ? MASK : message);
    return one_short_line(pool, text_string(&text));
}

Health health_from_condition(const HealthInput *input, HealthLevel level, const json_t *condition)
{
    return (Health){level, quote_condition(input->pool, condition)};
}

bool is_stalled_condition(const json_t *condition)
{
    return health_condition_is(condition, "Stalled", "True");
}

static Health malformed(const HealthInput *input, const char *path, const json_t *found,
                        const char *expected)
{
    return (Health){HEALTH_UNKNOWN, format_text(input->pool, "%s is %s, not %s", path,
                                                json_kind_name(found), expected)};
}

/* The checks below run in order. One that returns this passes the decision on to the next. */
static const Health undecided = {HEALTH_CURRENT, NULL};

static Health check_deletion(const HealthInput *input)
{
    const json_t *metadata = field_of(input->object, "metadata");
    const json_t *deleted = json_object_get(metadata, "deletionTimestamp");
    if (metadata && !json_is_object(metadata))
        return malformed(input, "metadata", metadata, "a map");
    if (deleted && !json_is_string(deleted))
        return malformed(input, "metadata.deletionTimestamp", deleted, "a string");
    return json_string_length(deleted) ? (Health){HEALTH_TERMINATING, "it is being deleted"}
                                       : undecided;
}

/* A controller that is stuck often says why in Ready, and never gets to the generation. */
static const char *why_not_ready(const HealthInput *input)
{
    const json_t *condition = health_condition(input, input->ready, "False");
    if (!condition)
        return "";
    Health health = health_from_condition(input, HEALTH_IN_PROGRESS, condition);
    return format_text(input->pool, "; %s", health.message);
}

static Health check_generation(const HealthInput *input)
{
    const json_t *latest = json_object_get(field_of(input->object, "metadata"), "generation");
    const json_t *observed = json_object_get(input->status, "observedGeneration");
    if (latest && !json_is_integer(latest))
        return malformed(input, "metadata.generation", latest, "an integer");
    if (!latest || !observed || json_equal(latest, observed))
        return undecided;
    if (!json_is_integer(observed))
        return malformed(input, "status.observedGeneration", observed, "an integer");
    return (Health){HEALTH_IN_PROGRESS,
                    format_text(input->pool, "its controller has seen generation %lld, not %lld%s",
                                json_integer_value(observed), json_integer_value(latest),
                                why_not_ready(input))};
}

static Health check_condition_types(const HealthInput *input, size_t index)
{
    static const char *const keys[] = {"type", "status", "reason", "message"};
    const json_t *condition = json_array_get(input->conditions, index);
    if (!json_is_object(condition) && !json_is_null(condition))
        return malformed(input, format_text(input->pool, "status.conditions[%zu]", index),
                         condition, "a map");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = field_of(condition, keys[i]);
        if (value && !json_is_string(value))
            return malformed(input,
                             format_text(input->pool, "status.conditions[%zu].%s", index, keys[i]),
                             value, "a string");
    }
    return undecided;
}

static Health check_status_types(const HealthInput *input)
{
    if (input->status && !json_is_object(input->status))
        return malformed(input, "status", input->status, "a map");
    if (input->conditions && !json_is_array(input->conditions))
        return malformed(input, "status.conditions", input->conditions, "a list");
    Health health = undecided;
    for (size_t i = 0; i < json_array_size(input->conditions) && !health.message; i++)
        health = check_condition_types(input, i);
    return health;
}

static Health check_standard_conditions(const HealthInput *input)
{
    const json_t *condition;
    EACH_ITEM (condition, input->conditions) {
        if (health_condition_is(condition, "Reconciling", "True"))
            return health_from_condition(input, HEALTH_IN_PROGRESS, condition);
        if (is_stalled_condition(condition))
            return health_from_condition(input, HEALTH_FAILED, condition);
    }
    return undecided;
}

Health health_of(Pool *pool, const json_t *object, int64_t now, const char *ready)
{
    static Health (*const checks[])(const HealthInput *) = {
        check_deletion, check_generation, check_status_types, check_standard_conditions};
    if (!json_is_object(object))
        pool_fail(pool, "object: expected a map, found %s", json_kind_name(object));
    const json_t *status = field_of(object, "status");
    HealthInput input = {
        pool, object, status, field_of(status, "conditions"), now, ready ? ready : "Ready"};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        Health health = checks[i](&input);
        if (health.message)
            return health;
    }
    return health_by_kind(&input);
}

Health health_in_short(Pool *pool, Health health, const Identity *object)
{
    if (object)
        health.message = format_text(pool, "%s/%s: %s", object->kind ? object->kind : "",
                                     object->name ? object->name : "", health.message);
    return (Health){health.level, one_short_line(pool, health.message)};
}

static Health worst_health(Pool *pool, const json_t *objects, int64_t now)
{
    Health worst = {HEALTH_NONE};
    const json_t *object;
    EACH_ITEM (object, objects) {
        Health health = health_of(pool, object, now, NULL);
        Identity identity = identity_of(object);
        worst = health.level > worst.level ? health_in_short(pool, health, &identity) : worst;
    }
    return worst.level ? worst : (Health){HEALTH_CURRENT, "there are no objects"};
}

json_t *health_to_json(Pool *pool, Health health)
{
    return pack(pool, "{ssss}", "status", health_words[health.level], "message",
                health_in_short(pool, health, NULL).message);
}

static json_t *health_job(Pool *pool, const void *context)
{
    const Arguments *given = context;
    return health_to_json(pool, json_is_array(given->object)
                                    ? worst_health(pool, given->object, given->now)
                                    : health_of(pool, given->object, given->now, NULL));
}

specdrift_status specdrift_health(json_t **out, const json_t *object, int64_t now,
                                  specdrift_error *error)
{
    return pool_run_json(out, health_job, &(Arguments){object, now}, error);
}
