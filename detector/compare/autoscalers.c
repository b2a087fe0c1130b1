/* Keeps patches away from the replicas of a workload that an autoscaler holds. */
#include "compare/autoscalers.h"

#include "compare/owners.h"
#include "kinds/managers.h"

/* A count of 1 with no manager is the server's default for an apply that gave none. */
bool is_scaled_without_manager(Comparison *comparison, const Place *place)
{
    return place_is(place, "spec.replicas") && json_is_integer(place->live) &&
           json_integer_value(place->live) != 1 &&
           !json_array_size(managers_of(comparison, place)) &&
           json_array_size(dig(comparison->live, "metadata.managedFields"));
}

/* People scale through the subresource too. */
static const char *scaling_manager(Comparison *comparison, const Place *replicas)
{
    bool has_no_manager = is_scaled_without_manager(comparison, replicas);
    const json_t *entry;
    EACH_ITEM (entry, dig(comparison->live, "metadata.managedFields")) {
        const char *manager = text_at(entry, "manager");
        if (same_text(dig_text(entry, "subresource"), "scale") &&
            (has_no_manager || dig(entry, "fieldsV1.f:spec.f:replicas")) &&
            !is_persons_tool(manager) &&
            writers_among(comparison, pack(comparison->pool, "[s]", manager)) != WRITER_OPERATOR)
            return manager;
    }
    return NULL;
}

/*
 * The operator that made an autoscaler also sets the count that it starts from, or leaves that to
 * the server's default.
 */
static bool is_operators_own(Comparison *comparison, const json_t *autoscaler,
                             const Place *replicas)
{
    const json_t *owner = json_array_get(dig(autoscaler, "metadata.ownerReferences"), 0);
    const json_t *managers = managers_of(comparison, replicas);
    bool is_default = !json_array_size(managers) && json_integer_value(replicas->live) == 1 &&
                      json_array_size(dig(comparison->live, "metadata.managedFields"));
    return owner &&
           json_equal(owner,
                      json_array_get(dig(comparison->live, "metadata.ownerReferences"), 0)) &&
           (is_default || writers_among(comparison, managers) == WRITER_OPERATOR);
}

/*
 * An autoscaler stands still while its target is scaled to zero, unless its minimum is zero or KEDA
 * made it. KEDA itself scales the target to zero and back.
 */
static bool works_at_zero(const json_t *autoscaler)
{
    const json_t *minimum = dig(autoscaler, "spec.minReplicas");
    const json_t *owner = json_array_get(dig(autoscaler, "metadata.ownerReferences"), 0);
    return (json_is_integer(minimum) && !json_integer_value(minimum)) ||
           same_text(dig_text(owner, "kind"), "ScaledObject");
}

static const char *targeting_autoscaler(Comparison *comparison, const Place *replicas)
{
    bool is_zero = !json_integer_value(replicas->live);
    const json_t *object;
    EACH_ITEM (object, comparison->context->live_objects) {
        Identity target = {dig_text(object, "spec.scaleTargetRef.apiVersion"),
                           dig_text(object, "spec.scaleTargetRef.kind"),
                           identity_of(object).namespace,
                           dig_text(object, "spec.scaleTargetRef.name")};
        Identity own = comparison->identity;
        if (same_text(dig_text(object, "kind"), "HorizontalPodAutoscaler") &&
            same_text(target.kind, own.kind) && same_text(target.name, own.name) &&
            (!target.namespace || !own.namespace || same_text(target.namespace, own.namespace)) &&
            (!is_zero || works_at_zero(object)) && !is_operators_own(comparison, object, replicas))
            return text_at(object, "metadata.name");
    }
    return NULL;
}

/* Gives a message that names the autoscaler, if the finding is about replicas that one holds. */
static const char *held_by_autoscaler(Comparison *comparison, const Finding *finding)
{
    const Place *place = finding->place;
    if (!place_is(place, "spec.replicas"))
        return NULL;
    const char *name = targeting_autoscaler(comparison, place);
    name = name ? name : scaling_manager(comparison, place);
    return name ? format_text(comparison->pool, "an autoscaler (%s) holds the replicas", name)
                : NULL;
}

static bool may_have_unseen_autoscaler(const Comparison *comparison, const Finding *finding)
{
    const json_t *entry;
    EACH_ITEM (entry, comparison->context->options->unavailable)
        if (same_text(dig_text(entry, "kind"), "HorizontalPodAutoscaler"))
            return place_is(finding->place, "spec.replicas");
    return false;
}

void leave_replicas_to_autoscaler(Comparison *comparison)
{
    size_t kept = 0;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        const char *autoscaled = held_by_autoscaler(comparison, finding);
        if (autoscaled)
            withhold(finding, REMEDY_MANUAL, autoscaled);
        else if (may_have_unseen_autoscaler(comparison, finding))
            withhold(finding, REMEDY_MANUAL,
                     "an autoscaler may hold the replicas, but autoscalers could not be listed");
        if (autoscaled && finding->basis != BASIS_REQUESTED)
            add_note(comparison, finding->place, NOTE_FOREIGN, autoscaled);
        else
            comparison->findings[kept++] = finding;
    }
    comparison->finding_count = kept;
}
