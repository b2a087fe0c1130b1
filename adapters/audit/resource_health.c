/* Judges the health of a resource by the conditions that its spec names. */
#include "audit/resource_health.h"

#include "check/error_conditions.h"

#include <time.h>

json_t *health_of_object(const Catalog *catalog, const json_t *object, specdrift_error *error)
{
    const Operator *operator_ =
        catalog_find(catalog, text_at(object, "apiVersion"), text_at(object, "kind"));
    json_t *health;
    if (operator_ && operator_->spec)
        resource_health(&health, operator_->spec, object, time(NULL), error);
    else
        specdrift_health(&health, object, time(NULL), error);
    return health;
}

static size_t severity(const json_t *health)
{
    static const char *const worse_than_current[] = {"InProgress", "Unknown", "Terminating",
                                                     "Failed"};
    for (size_t i = 0; i < LENGTH_OF(worse_than_current); i++)
        if (equal(text_at(health, "status"), worse_than_current[i]))
            return i + 1;
    return 0;
}

void add_own_health(json_t *entry, const Catalog *catalog, const json_t *resource)
{
    const Operator *operator_ =
        catalog_find(catalog, text_at(resource, "apiVersion"), text_at(resource, "kind"));
    if (!operator_ || !operator_->spec ||
        (!operator_->spec->ready_condition && !operator_->spec->error_condition_count))
        return;
    json_t *health = health_of_object(catalog, resource, NULL);
    if (severity(health) && severity(health) >= severity(json_at(entry, "health"))) {
        char *message = xprintf("%s/%s: %s", text_at(resource, "kind"),
                                text_at(resource, "metadata.name"), text_at(health, "message"));
        json_object_set_new(health, "message", json_of_text(message));
        json_object_set(entry, "health", health);
        free(message);
    }
    json_decref(health);
}
