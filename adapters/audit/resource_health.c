/* Judges the condition that a spec names as its readyCondition, the way kstatus judges Ready. */
#include "audit/resource_health.h"

#include <time.h>

#define READY "Ready"

static const char *ready_condition(const Catalog *catalog, const json_t *object)
{
    const Operator *operator_ =
        catalog_find(catalog, text_at(object, "apiVersion"), text_at(object, "kind"));
    return operator_ ? text_at(operator_->document, "readyCondition") : "";
}

/* A shallow copy of an object, in which the condition of this type takes the place of Ready. */
static json_t *with_condition_as_ready(const json_t *object, const char *type)
{
    json_t *conditions = json_array();
    size_t i;
    json_t *condition;
    json_array_foreach (json_at(object, "status.conditions"), i, condition) {
        json_t *copy = json_copy(condition);
        if (equal(text_at(condition, "type"), type))
            json_object_set_new(copy, "type", json_string(READY));
        else if (equal(text_at(condition, "type"), READY))
            json_object_del(copy, "type");
        json_array_append_new(conditions, copy);
    }
    json_t *copy = must(json_copy((json_t *)object));
    if (json_array_size(conditions)) {
        json_object_set_new(copy, "status", json_copy(json_at(object, "status")));
        json_object_set(json_at(copy, "status"), "conditions", conditions);
    }
    json_decref(conditions);
    return copy;
}

/* The operator's own words follow the first "(" or ":" of a message, and stay as they are. */
static void restore_condition_type(json_t *health, const char *type)
{
    const char *message = text_at(health, "message");
    const char *ready = strstr(message, READY);
    if (!ready || ready > message + strcspn(message, "(:"))
        return;
    char *text = xprintf("%.*s%s%s", (int)(ready - message), message, type, ready + strlen(READY));
    json_object_set_new(health, "message", json_of_text(text));
    free(text);
}

json_t *health_of_object(const Catalog *catalog, const json_t *object, specdrift_error *error)
{
    const char *type = ready_condition(catalog, object);
    json_t *copy = *type ? with_condition_as_ready(object, type) : NULL;
    json_t *health;
    if (specdrift_health(&health, copy ? copy : object, time(NULL), error) == SPECDRIFT_OK && copy)
        restore_condition_type(health, type);
    json_decref(copy);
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
    if (!*ready_condition(catalog, resource))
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
