#include "audit/routing.h"

#define SELECTOR "spec.selector"
#define SERVICE_PORT "spec.ports["
#define POD_LABELS "spec.template.metadata.labels"
#define CONTAINERS "spec.template.spec.containers"

bool steers_traffic(const json_t *object)
{
    return equal(text_at(object, "kind"), "Service") ||
           equal(text_at(object, "kind"), "NetworkPolicy");
}

/* What follows `prefix` in a finding's path, or NULL. */
static const char *path_after(const json_t *finding, const char *prefix)
{
    const char *path = text_at(finding, "path");
    return has_prefix(path, prefix) ? path + strlen(prefix) : NULL;
}

static bool is_about_field(const json_t *finding, const char *field)
{
    const char *last_dot = strrchr(text_at(finding, "path"), '.');
    return last_dot && equal(last_dot + 1, field);
}

static bool selects_new_label(const json_t *wish, const json_t *lack)
{
    const char *selected = path_after(wish, SELECTOR);
    const char *label = path_after(lack, POD_LABELS);
    return selected && label && json_at(wish, "expected") &&
           (!*selected || !*label || equal(selected, label));
}

/* `port` is a number, a name, or NULL for any. */
static bool declares_port(const json_t *json, const json_t *port)
{
    const json_t *number = json_at(json, "containerPort");
    if (number)
        return !port || json_equal(number, port) || json_equal(json_at(json, "name"), port);
    size_t i;
    const json_t *item;
    json_array_foreach (json, i, item)
        if (declares_port(item, port))
            return true;
    return json_at(json, "ports") && declares_port(json_at(json, "ports"), port);
}

static bool brings_port(const json_t *lack, const json_t *port)
{
    const char *place = path_after(lack, CONTAINERS);
    const json_t *expected = json_at(lack, "expected");
    if (!place)
        return false;
    if (strstr(place, ".ports[") && is_about_field(lack, "name"))
        return json_equal(expected, port);
    return declares_port(expected, port);
}

/* `json` holds ports of a Service, or rules of a NetworkPolicy. */
static bool targets_new_port(const json_t *json, const json_t *lack)
{
    if (json_at(json, "port"))
        return brings_port(lack,
                           json_at(json, json_at(json, "targetPort") ? "targetPort" : "port"));
    size_t i;
    const json_t *item;
    json_array_foreach (json, i, item)
        if (targets_new_port(item, lack))
            return true;
    return json_at(json, "ports") && targets_new_port(json_at(json, "ports"), lack);
}

static bool retargets_to_new_port(const json_t *wish, const json_t *lack)
{
    const char *key = path_after(wish, SERVICE_PORT);
    if (!key || !is_about_field(wish, "targetPort"))
        return false;
    /* With no targetPort, a port leads to its own number. */
    json_t *own_number = json_integer(strtol(key, NULL, 10));
    const json_t *target = json_at(wish, "expected");
    bool is_new = brings_port(lack, target ? target : own_number);
    json_decref(own_number);
    return is_new;
}

/* The port that goes may be the only one that the present pods serve. */
static bool gives_way_to_new_port(const json_t *wish, const json_t *lack)
{
    return json_at(wish, "actual.port") && !json_at(wish, "expected") && brings_port(lack, NULL);
}

/* Then its pods may lack anything. */
static bool is_unread_workload(const json_t *object)
{
    if (!has_prefix(text_at(object, "apiVersion"), "apps/"))
        return false;
    size_t i;
    const json_t *note;
    json_array_foreach (json_at(object, "notes"), i, note)
        if (equal(text_at(note, "type"), "unchecked") && !*text_at(note, "path"))
            return true;
    return false;
}

static bool changes_route(const json_t *wish)
{
    return path_after(wish, SELECTOR) || path_after(wish, "spec.ports") ||
           path_after(wish, "spec.ingress");
}

static bool waits_for(const json_t *wish, const json_t *workload)
{
    size_t i;
    const json_t *lack;
    json_array_foreach (json_at(workload, "findings"), i, lack)
        if (selects_new_label(wish, lack) || retargets_to_new_port(wish, lack) ||
            targets_new_port(json_at(wish, "expected"), lack) || gives_way_to_new_port(wish, lack))
            return true;
    return is_unread_workload(workload);
}

bool runs_ahead_of(const json_t *object, const json_t *workload)
{
    if (!steers_traffic(object))
        return false;
    size_t i;
    const json_t *wish;
    json_array_foreach (json_at(object, "findings"), i, wish)
        if (changes_route(wish) && waits_for(wish, workload))
            return true;
    return false;
}
