/* Decides whether an object has reached its desired state, by the rules of kstatus. */
#ifndef SPECDRIFT_HEALTH_H
#define SPECDRIFT_HEALTH_H

#include "base/object.h"

/* From best to worst. */
typedef enum {
    HEALTH_NONE, /* There is no object to look at. */
    HEALTH_CURRENT,
    HEALTH_IN_PROGRESS,
    HEALTH_UNKNOWN,
    HEALTH_TERMINATING,
    HEALTH_FAILED
} HealthLevel;

/* kstatus's word for each level. The list ends with NULL. */
extern const char *const health_words[];

typedef struct {
    HealthLevel level;
    const char *message;
} Health;

/* An object whose conditions are known to be well formed. */
typedef struct {
    Pool *pool;
    const json_t *object;
    const json_t *status;
    const json_t *conditions;
    int64_t now;
    const char *ready; /* The type of the condition that says whether it is ready. */
} HealthInput;

/* `ready` is the type of the condition that takes the place of Ready, or NULL. */
Health health_of(Pool *pool, const json_t *object, int64_t now, const char *ready);
/* The same, with its message on one line of bounded length. It starts by naming `object`, if given.
 */
Health health_in_short(Pool *pool, Health health, const Identity *object);
/* The {"status", "message"} of specdrift_health(). */
json_t *health_to_json(Pool *pool, Health health);

/* A condition in words, on one line of bounded length, and without secrets. */
const char *quote_condition(Pool *pool, const json_t *condition);
/* Whether it is kstatus's standard condition for a controller that has given up. */
bool is_stalled_condition(const json_t *condition);

/* Whether a condition has this type and this status. */
bool health_condition_is(const json_t *condition, const char *type, const char *status);
/* The first such condition, or NULL. */
const json_t *health_condition(const HealthInput *input, const char *type, const char *status);
/* A result of the given level, whose message quotes the condition. */
Health health_from_condition(const HealthInput *input, HealthLevel level, const json_t *condition);

Health health_by_kind(const HealthInput *input);
Health health_of_deployment(const HealthInput *input);
Health health_of_stateful_set(const HealthInput *input);
Health health_of_daemon_set(const HealthInput *input);
Health health_of_replica_set(const HealthInput *input);
Health health_of_pod(const HealthInput *input);

#endif
