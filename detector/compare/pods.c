/* Reads the pods that an object describes, and matches selectors against their labels. */
#include "compare/pods.h"

const json_t *pod_template_of(const json_t *object)
{
    const json_t *of_job = dig(object, "spec.jobTemplate.spec.template");
    return of_job ? of_job : dig(object, "spec.template");
}

json_t *all_containers(Pool *pool, const json_t *pod)
{
    json_t *containers = new_array(pool);
    const json_t *container;
    EACH_ITEM (container, field_of(pod, "containers"))
        append(pool, containers, container);
    EACH_ITEM (container, field_of(pod, "initContainers"))
        append(pool, containers, container);
    return containers;
}

const json_t *entry_named(const json_t *list, const char *name)
{
    const json_t *entry;
    EACH_ITEM (entry, list)
        if (same_text(dig_text(entry, "name"), name))
            return entry;
    return NULL;
}

bool declares_port(const json_t *container, const json_t *port)
{
    const json_t *declared;
    EACH_ITEM (declared, field_of(container, "ports"))
        if (same_json(field_of(declared, json_is_string(port) ? "name" : "containerPort"), port))
            return true;
    return false;
}

static bool meets(const json_t *requirement, const char *value)
{
    const char *operator_ = dig_text(requirement, "operator");
    if (same_text(operator_, "Exists") || same_text(operator_, "DoesNotExist"))
        return (value != NULL) == same_text(operator_, "Exists");
    return has_text_item(field_of(requirement, "values"), value) == same_text(operator_, "In");
}

bool selector_accepts(const json_t *selector, const char *key, const char *value)
{
    const json_t *requirement;
    EACH_ITEM (requirement, field_of(selector, "matchExpressions"))
        if (same_text(dig_text(requirement, "key"), key) && !meets(requirement, value))
            return false;
    const json_t *selected = field_of(field_of(selector, "matchLabels"), key);
    return !selected || same_text(json_string_value(selected), value);
}

bool selector_picks(const json_t *selector, const json_t *labels)
{
    const char *key;
    const json_t *each;
    EACH_FIELD (key, each, field_of(selector, "matchLabels"))
        if (!same_json(each, field_of(labels, key)))
            return false;
    EACH_ITEM (each, field_of(selector, "matchExpressions"))
        if (!meets(each, json_string_value(field_of(labels, text_at(each, "key")))))
            return false;
    return selector != NULL;
}
