/*
 * Keeps a Service or a NetworkPolicy from sending traffic to a label or a port that the pods do not
 * have yet. Below, `step` is the step for such an object, and `workload` that for its pods.
 */
#include "plan/traffic.h"

#include "compare/pods.h"
#include "compare/safety.h"

#define DEAD_END "it would lead to no pod or port until the workload is repaired"

/* What a step asks of the pods that the live object did not ask. */
typedef struct {
    const json_t *selector;
    bool has_new_selector;
    json_t *ports;
} Demands;

/* These are ordered, so the readiness for all demands is the greatest of those for each. */
typedef enum { READY_NOW, READY_AFTER_STEP, READY_NEVER } Readiness;

bool steers_traffic(const Step *step)
{
    return step_is_for(step, "Service") || step_is_for(step, "NetworkPolicy");
}

/* Gives a LabelSelector for both kinds. A Service with an empty selector picks no pods. */
static const json_t *selector_of(const Step *step, const json_t *object)
{
    Pool *pool = step->comparison->pool;
    const json_t *labels = dig(object, "spec.selector");
    const json_t *of_policy = dig(object, "spec.podSelector");
    if (step_is_for(step, "Service"))
        return json_object_size(labels) ? pack(pool, "{sO}", "matchLabels", labels) : NULL;
    return of_policy || !object ? of_policy : new_object(pool);
}

/* The numbers and names of the container ports that the object lets traffic reach. */
static json_t *targets_of(Pool *pool, const json_t *object)
{
    json_t *targets = new_array(pool);
    const json_t *port;
    const json_t *rule;
    EACH_ITEM (port, dig(object, "spec.ports"))
        append(pool, targets, field_of(port, dig(port, "targetPort") ? "targetPort" : "port"));
    EACH_ITEM (rule, dig(object, "spec.ingress"))
        EACH_ITEM (port, field_of(rule, "ports"))
            append(pool, targets, field_of(port, "port"));
    return targets;
}

static json_t *without(Pool *pool, const json_t *ports, const json_t *others)
{
    json_t *known = new_object(pool);
    json_t *rest = new_array(pool);
    const json_t *port;
    EACH_ITEM (port, others)
        put(pool, known, encode_json(pool, port), json_true());
    EACH_ITEM (port, ports)
        if (!field_of(known, encode_json(pool, port)))
            append(pool, rest, port);
    return rest;
}

static Demands demands_of(Step *step)
{
    Pool *pool = step->comparison->pool;
    json_t *before = targets_of(pool, step_before(step));
    json_t *after = targets_of(pool, step_after(step));
    const json_t *selector = selector_of(step, step_after(step));
    /* A port that goes may be the only one that the pods serve, so then all the others count. */
    bool loses_port = json_array_size(without(pool, before, after)) > 0;
    return (Demands){selector, !same_json(selector, selector_of(step, step_before(step))),
                     loses_port ? after : without(pool, after, before)};
}

static bool picks_pods_of(const json_t *selector, const json_t *workload)
{
    const json_t *labels = dig(pod_template_of(workload), "metadata.labels");
    return workload && selector_picks(selector, labels);
}

static bool serves(Pool *pool, const json_t *workload, const json_t *port)
{
    const json_t *containers = all_containers(pool, dig(pod_template_of(workload), "spec"));
    const json_t *container;
    EACH_ITEM (container, containers)
        if (declares_port(container, port))
            return true;
    return false;
}

/* A container need not list its ports, so one that is missing may be the one that listens. */
static Readiness readiness_of_containers(const Step *workload)
{
    Readiness readiness = READY_NOW;
    for (size_t i = 0; i < workload->comparison->finding_count; i++) {
        const Finding *finding = workload->comparison->findings[i];
        const Place *list = finding->place->parent;
        if (finding->actual || !list || !same_text(list->key, "containers"))
            continue;
        if (finding->remedy != REMEDY_PATCH)
            return READY_NEVER;
        readiness = READY_AFTER_STEP;
    }
    return readiness;
}

static Readiness readiness_of_port(Step *workload, const json_t *port)
{
    Pool *pool = workload->comparison->pool;
    if (serves(pool, step_before(workload), port))
        return READY_NOW;
    if (serves(pool, step_after(workload), port))
        return READY_AFTER_STEP;
    return serves(pool, step_desired(workload), port) ? READY_NEVER
                                                      : readiness_of_containers(workload);
}

static Readiness readiness_of_ports(Step *workload, Demands demands)
{
    Readiness worst = READY_NOW;
    const json_t *port;
    EACH_ITEM (port, demands.ports) {
        Readiness readiness = readiness_of_port(workload, port);
        worst = readiness > worst ? readiness : worst;
    }
    return worst;
}

static Readiness readiness_of_labels(Step *workload, Demands demands)
{
    if (!demands.has_new_selector || picks_pods_of(demands.selector, step_before(workload)))
        return READY_NOW;
    return picks_pods_of(demands.selector, step_after(workload)) ? READY_AFTER_STEP : READY_NEVER;
}

static bool is_behind(const Step *step, Demands demands, Step *workload)
{
    return is_workload_kind(workload->comparison->identity.kind) &&
           share_namespace(step, workload) &&
           (picks_pods_of(demands.selector, step_after(workload)) ||
            (workload->action != ACTION_NONE &&
             picks_pods_of(demands.selector, step_desired(workload))));
}

static void withhold_spec_field(Step *step, const char *const *names)
{
    Comparison *comparison = step->comparison;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const Place *field = comparison->findings[i]->place;
        while (place_depth(field) > 2)
            field = field->parent;
        if (field->parent && same_text(field->parent->key, "spec") && is_one_of(field->key, names))
            withhold(comparison->findings[i], REMEDY_MANUAL, DEAD_END);
    }
    withhold_unsafe_edits(comparison);
    *step = step_of(comparison, step->index);
}

static void withhold_dead_ends_of(Step *step, Step *steps, size_t count)
{
    Demands demands = {0};
    for (Step *workload = steps; workload < steps + count; workload++) {
        if (workload->action != ACTION_MANUAL && workload->action != ACTION_RECREATE)
            continue;
        demands = demands.ports ? demands : demands_of(step);
        if (!is_behind(step, demands, workload))
            continue;
        if (readiness_of_labels(workload, demands) == READY_NEVER)
            withhold_spec_field(step, (const char *[]){"selector", "podSelector", NULL});
        if (readiness_of_ports(workload, demands) == READY_NEVER)
            withhold_spec_field(step, (const char *[]){"ports", "ingress", NULL});
    }
}

void withhold_dead_ends(Comparison *const *comparisons, size_t count)
{
    Step *steps = NULL;
    size_t drifted = 0;
    for (size_t i = 0; i < count; i++)
        if (comparisons[i] && comparisons[i]->finding_count)
            *PUSH(comparisons[i]->pool, steps, drifted) = step_of(comparisons[i], i);
    for (size_t i = 0; i < drifted; i++)
        if (steers_traffic(&steps[i]) && step_has_patch(&steps[i]))
            withhold_dead_ends_of(&steps[i], steps, drifted);
}

/* Whether nothing is known of a workload's pods, because it was neither read nor derived. */
static bool has_unknown_pods(Step *workload)
{
    Notes notes = workload->comparison->notes;
    return is_workload_kind(workload->comparison->identity.kind) && !step_before(workload) &&
           !step_after(workload) &&
           (workload->action == ACTION_CREATE ||
            (notes.count && notes.items->type == NOTE_UNCHECKED));
}

static void wait_for_unknown_pods(Step *step, Step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!has_unknown_pods(&steps[i]) || !share_namespace(step, &steps[i]))
            continue;
        if (steps[i].action == ACTION_CREATE)
            step_wait_for(step, &steps[i]);
        else
            step_withhold(step, format_text(step->comparison->pool,
                                            "it could lead to no pod or port, as %s was not read",
                                            step_label(&steps[i])));
    }
}

void wait_for_pods(Step *step, Step *steps, size_t count)
{
    /* A new Service takes no traffic away, and pods may need it in order to start. */
    if (step->action == ACTION_CREATE && step_is_for(step, "Service"))
        return;
    Demands demands = demands_of(step);
    if (!demands.selector || (!demands.has_new_selector && !json_array_size(demands.ports)))
        return;
    bool knows_pods = false;
    for (size_t i = 0; i < count; i++) {
        if (!is_behind(step, demands, &steps[i]))
            continue;
        knows_pods = true;
        Readiness of_labels = readiness_of_labels(&steps[i], demands);
        Readiness of_ports = readiness_of_ports(&steps[i], demands);
        if (of_labels == READY_NEVER || of_ports == READY_NEVER)
            step_withhold(step, DEAD_END);
        else if (of_labels != READY_NOW || of_ports != READY_NOW)
            step_wait_for(step, &steps[i]);
    }
    if (!knows_pods)
        wait_for_unknown_pods(step, steps, count);
}

void wait_until_drained(Step *deletion, Step *service)
{
    if (step_is_for_workload(deletion) && step_is_for(service, "Service") &&
        service->action != ACTION_NONE &&
        picks_pods_of(selector_of(service, step_before(service)), step_before(deletion)))
        step_wait_for(deletion, service);
}
