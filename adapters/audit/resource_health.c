/* Judges the health of a resource by the conditions that its spec names. */
#include "audit/resource_health.h"

#include "check/error_conditions.h"

#include <time.h>

typedef struct {
    const specdrift_spec *spec;
    const json_t *object;
    Health health;
} HealthCall;

static void health_job(Pool *pool, void *context)
{
    HealthCall *call = context;
    call->health =
        health_in_short(pool, resource_health(pool, call->spec, call->object, time(NULL)), NULL);
}

static Health health_by(Pool *pool, const specdrift_spec *spec, const json_t *object,
                        specdrift_error *error)
{
    HealthCall call = {spec, object, {HEALTH_NONE, ""}};
    pool_try(pool, health_job, &call, error);
    return call.health;
}

static const specdrift_spec *spec_for(const Catalog *catalog, const json_t *object)
{
    const Operator *operator_ =
        catalog_find(catalog, text_at(object, "apiVersion"), text_at(object, "kind"));
    return operator_ ? operator_->spec : NULL;
}

Health health_of_object(Pool *pool, const Catalog *catalog, const json_t *object,
                        specdrift_error *error)
{
    return health_by(pool, spec_for(catalog, object), object, error);
}

Health plain_health_of(Pool *pool, const json_t *object)
{
    return health_by(pool, NULL, object, NULL);
}

bool has_own_health(const Catalog *catalog, const json_t *resource)
{
    const specdrift_spec *spec = spec_for(catalog, resource);
    return spec && (spec->ready_condition || spec->error_condition_count);
}
