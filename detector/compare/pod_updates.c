/* Lets patches change the few fields of a Pod or a Job that are not altogether immutable. */
#include "compare/pod_updates.h"

#include "compare/desired.h"
#include "compare/equality.h"
#include "kinds/tables.h"

static void report_update(Comparison *comparison, const Place *place, const json_t *value)
{
    Finding *finding =
        add_finding(comparison, place, place->live ? FINDING_CHANGED : FINDING_MISSING);
    if (!finding)
        return;
    /* It was withheld for being in a Pod's spec. */
    finding->remedy = REMEDY_PATCH;
    finding->message = NULL;
    add_edit(comparison, finding, (Edit){EDIT_SET, place, value});
}

/* A deadline may be set or brought forward. */
static bool compare_deadline(Comparison *comparison, const Place *place)
{
    Value desired = *place->desired;
    if (desired.kind != VALUE_INT || desired.integer < 1 ||
        (place->live && desired.integer > json_integer_value(place->live)))
        return false;
    report_update(comparison, place, new_integer(comparison->pool, desired.integer));
    return true;
}

/* Tolerations may be added. None may go, so the patch keeps those that admission added too. */
static bool compare_tolerations(Comparison *comparison, const Place *list)
{
    Pool *pool = comparison->pool;
    if (list->desired->kind != VALUE_LIST)
        return false;
    bool *is_desired = NEW_ARRAY(pool, bool, json_array_size(list->live));
    json_t *all = list->live ? deep_copy(pool, list->live) : new_array(pool);
    for (size_t i = 0; i < list->desired->count; i++) {
        Place item = place_of_item(list, NULL, i, &list->desired->items[i], NULL);
        Rendering rendering = desired_json(comparison, &item);
        if (rendering.unknown_reason)
            return false;
        size_t index = find_same_item(comparison, list, item.desired, is_desired);
        if (index == NOWHERE)
            append(pool, all, rendering.json);
        else
            is_desired[index] = true;
    }
    const json_t *live;
    EACH_ITEM (live, list->live)
        if (!is_desired[live_index] && !list->shape->is_injected(comparison->live, live))
            return false;
    if (json_array_size(all) > json_array_size(list->live))
        report_update(comparison, list, all);
    return true;
}

bool compare_pod_update(Comparison *comparison, const Place *place)
{
    if (comparison->shape != &pod_shape || !place->parent ||
        place->parent->shape != &pod_spec_shape)
        return false;
    if (same_text(place->key, "tolerations"))
        return compare_tolerations(comparison, place);
    return same_text(place->key, "activeDeadlineSeconds") && compare_deadline(comparison, place);
}

static bool has_only_node_affinity(const json_t *affinity)
{
    return !dig(affinity, "podAffinity") && !dig(affinity, "podAntiAffinity");
}

static bool steers_scheduling(const Finding *finding)
{
    static const char *const fields[] = {
        "spec.template.metadata.labels",      "spec.template.metadata.annotations",
        "spec.template.spec.nodeSelector",    "spec.template.spec.tolerations",
        "spec.template.spec.schedulingGates", "spec.template.spec.affinity.nodeAffinity"};
    for (const Place *place = finding->place; place; place = place->parent)
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            if (place_is(place, fields[i]))
                return true;
    return place_is(finding->place, "spec.template.spec.affinity") &&
           has_only_node_affinity(finding->expected) && has_only_node_affinity(finding->actual);
}

bool may_change_in_job(const Comparison *comparison, const Finding *finding)
{
    const json_t *job = comparison->live;
    if (comparison->shape != &job_shape)
        return false;
    if (place_is(finding->place, "spec.completions"))
        return same_text(dig_text(job, "spec.completionMode"), "Indexed");
    return json_is_true(dig(job, "spec.suspend")) && !dig(job, "status.startTime") &&
           steers_scheduling(finding);
}
