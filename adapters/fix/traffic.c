/* Detects a Service or NetworkPolicy patch that relies on labels or ports that the pods lack. */
#include "fix/traffic.h"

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

static bool selects_new_label(const json_t *route_finding, const json_t *workload_finding)
{
    const char *selected = path_after(route_finding, SELECTOR);
    const char *label = path_after(workload_finding, POD_LABELS);
    return selected && label && json_at(route_finding, "expected") &&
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

static bool brings_port(const json_t *workload_finding, const json_t *port)
{
    const char *place = path_after(workload_finding, CONTAINERS);
    const json_t *expected = json_at(workload_finding, "expected");
    if (!place)
        return false;
    if (strstr(place, ".ports[") && is_about_field(workload_finding, "name"))
        return json_equal(expected, port);
    return declares_port(expected, port);
}

/* `json` holds ports of a Service, or rules of a NetworkPolicy. */
static bool targets_new_port(const json_t *json, const json_t *workload_finding)
{
    if (json_at(json, "port"))
        return brings_port(workload_finding,
                           json_at(json, json_at(json, "targetPort") ? "targetPort" : "port"));
    size_t i;
    const json_t *item;
    json_array_foreach (json, i, item)
        if (targets_new_port(item, workload_finding))
            return true;
    return json_at(json, "ports") && targets_new_port(json_at(json, "ports"), workload_finding);
}

static bool retargets_to_new_port(const json_t *route_finding, const json_t *workload_finding)
{
    const char *key = path_after(route_finding, SERVICE_PORT);
    if (!key || !is_about_field(route_finding, "targetPort"))
        return false;
    /* With no targetPort, a port leads to its own number. */
    json_t *own_number = json_integer(strtol(key, NULL, 10));
    const json_t *target = json_at(route_finding, "expected");
    bool is_new = brings_port(workload_finding, target ? target : own_number);
    json_decref(own_number);
    return is_new;
}

/* The port that goes may be the only one that the present pods serve. */
static bool gives_way_to_new_port(const json_t *route_finding, const json_t *workload_finding)
{
    return json_at(route_finding, "actual.port") && !json_at(route_finding, "expected") &&
           brings_port(workload_finding, NULL);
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

static bool changes_route(const json_t *route_finding)
{
    return path_after(route_finding, SELECTOR) || path_after(route_finding, "spec.ports") ||
           path_after(route_finding, "spec.ingress");
}

static bool waits_for(const json_t *route_finding, const json_t *workload)
{
    size_t i;
    const json_t *workload_finding;
    json_array_foreach (json_at(workload, "findings"), i, workload_finding)
        if (selects_new_label(route_finding, workload_finding) ||
            retargets_to_new_port(route_finding, workload_finding) ||
            targets_new_port(json_at(route_finding, "expected"), workload_finding) ||
            gives_way_to_new_port(route_finding, workload_finding))
            return true;
    return is_unread_workload(workload);
}

bool runs_ahead_of(const json_t *object, const json_t *workload)
{
    if (!steers_traffic(object))
        return false;
    size_t i;
    const json_t *route_finding;
    json_array_foreach (json_at(object, "findings"), i, route_finding)
        if (changes_route(route_finding) && waits_for(route_finding, workload))
            return true;
    return false;
}
