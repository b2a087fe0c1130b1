/* Finds the conditions by which an operator says that it cannot apply a resource. */
#include "check/error_conditions.h"

#include "check/report_builder.h"
#include "health/health.h"

/* A condition that names the generation which it speaks of says nothing of a later one. */
static bool is_outdated(const json_t *condition, const json_t *resource)
{
    json_int_t observed = json_integer_value(field_of(condition, "observedGeneration"));
    return observed && observed < json_integer_value(dig(resource, "metadata.generation"));
}

static bool is_error(Derivation *derivation, const json_t *condition)
{
    const specdrift_spec *spec = derivation->spec;
    if (is_outdated(condition, derivation->resource))
        return false;
    for (size_t i = 0; i < spec->error_condition_count; i++) {
        const ErrorCondition *error = &spec->error_conditions[i];
        if (!health_condition_is(condition, error->type, error->status))
            continue;
        Frame local = {value_from_json(derivation->pool, condition, NULL), NULL};
        if (!error->test || is_true(eval_condition(&derivation->eval, error->test, &local)))
            return true;
    }
    return is_stalled_condition(condition);
}

const char *operators_error(Derivation *derivation)
{
    const json_t *condition;
    EACH_ITEM (condition, dig(derivation->resource, "status.conditions"))
        if (is_error(derivation, condition))
            return quote_condition(derivation->pool, condition);
    return NULL;
}

static Derivation *derivation_of(Pool *pool, const specdrift_spec *spec, const json_t *resource)
{
    return derivation_start(pool, spec, resource, NULL, checked_options(pool, NULL));
}

json_t *without_error_conditions(Pool *pool, const specdrift_spec *spec, const json_t *resource)
{
    Derivation *derivation = derivation_of(pool, spec, resource);
    json_t *copy = deep_copy(pool, resource);
    json_t *kept = new_array(pool);
    const json_t *condition;
    EACH_ITEM (condition, dig(resource, "status.conditions"))
        if (!is_error(derivation, condition))
            append(pool, kept, deep_copy(pool, condition));
    if (json_is_array(dig(copy, "status.conditions")))
        put(pool, field_of(copy, "status"), "conditions", kept);
    return copy;
}

/* Setting up a derivation costs more than all the rest, and most resources have no error. */
static bool may_have_error(const specdrift_spec *spec, const json_t *resource)
{
    const char *version = strchr(text_at(resource, "apiVersion"), '/');
    const json_t *condition;
    EACH_ITEM (condition, dig(resource, "status.conditions"))
        for (size_t i = 0; i < spec->error_condition_count; i++)
            if (health_condition_is(condition, spec->error_conditions[i].type,
                                    spec->error_conditions[i].status))
                return version && has_text_item(spec->versions, version + 1);
    return false;
}

Health resource_health(Pool *pool, const specdrift_spec *spec, const json_t *resource, int64_t now)
{
    Health health = health_of(pool, resource, now, spec ? spec->ready_condition : NULL);
    const char *error = spec && health.level < HEALTH_UNKNOWN && may_have_error(spec, resource)
                            ? operators_error(derivation_of(pool, spec, resource))
                            : NULL;
    return error ? (Health){HEALTH_FAILED, error} : health;
}
