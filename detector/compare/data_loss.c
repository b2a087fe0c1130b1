/* Marks the findings whose repair would lose data, or leave it behind. */
#include "compare/data_loss.h"

#include "compare/pods.h"
#include "compare/safety.h"
#include "kinds/data.h"
#include "kinds/stores.h"

#define IN_PODS "the pods keep their data in memory or in an emptyDir"

static bool unhooks_claim(const Place *place)
{
    const Place *volume = place_within(place, &volume_shape);
    const Place *mount = place_within(place, &mount_shape);
    const Place *pod = place_within(place, &pod_spec_shape);
    const json_t *used = volume ? volume->live : NULL;
    if (mount && pod)
        used = entry_named(dig(pod->live, "volumes"), dig_text(mount->live, "name"));
    return dig(used, "persistentVolumeClaim") && !same_text(place->key, "readOnly");
}

static bool has_claim_template(const json_t *templates, const char *name)
{
    const json_t *template;
    EACH_ITEM (template, templates)
        if (same_text(dig_text(template, "metadata.name"), name))
            return true;
    return false;
}

static bool unhooks_claim_template(const Comparison *comparison, const Finding *finding)
{
    const json_t *templates = dig(comparison->live, "spec.volumeClaimTemplates");
    const Place *place = finding->place;
    if (place_within(place, &mount_shape))
        return has_claim_template(templates,
                                  dig_text(place_within(place, &mount_shape)->live, "name")) &&
               !same_text(place->key, "readOnly");
    const json_t *template;
    EACH_ITEM (template, place_is(place, "spec.volumeClaimTemplates") ? templates : NULL)
        if (!has_claim_template(finding->expected, dig_text(template, "metadata.name")))
            return true;
    return false;
}

/* The length of a mount's path if `path` is the same or lies below it; else -1. */
static long depth_of_cover(const json_t *mount, const char *path)
{
    const char *own = text_at(mount, "mountPath");
    size_t length = strlen(own);
    while (length && own[length - 1] == '/')
        length--;
    return !strncmp(own, path, length) && (!path[length] || path[length] == '/') ? (long)length
                                                                                 : -1;
}

/* The name of the volume that a path lies in; NULL if it lies in none. */
static const char *volume_at(const json_t *mounts, const char *path)
{
    const json_t *nearest = NULL;
    const json_t *mount;
    EACH_ITEM (mount, mounts)
        if (depth_of_cover(mount, path) > (nearest ? depth_of_cover(nearest, path) : -1))
            nearest = mount;
    return dig_text(nearest, "name");
}

/* Whether the desired volume has files from the API server, where no program can store data. */
static bool holds_settings(Pool *pool, const Place *pod, const char *name)
{
    static const char *const sources[] = {"configMap", "secret", "projected", "downwardAPI"};
    Value volumes = pod->desired ? value_select(pool, *pod->desired, "volumes") : NULL_VALUE;
    for (size_t i = 0; volumes.kind == VALUE_LIST && i < volumes.count; i++)
        if (value_equal(value_select(pool, volumes.items[i], "name"), value_text(name)))
            for (size_t j = 0; j < COUNT_OF(sources); j++)
                if (value_select(pool, volumes.items[i], sources[j]).kind == VALUE_MAP)
                    return true;
    return false;
}

static bool mounts_over_claim(const Comparison *comparison, const Finding *finding)
{
    const Place *place = finding->place;
    const Place *pod = place_within(place, &pod_spec_shape);
    const char *path = dig_text(finding->expected, "mountPath");
    if (!pod || place->shape != &mount_shape || place->live || !path)
        return false;
    const char *covered = volume_at(place->parent->live, path);
    bool is_claim =
        covered &&
        (dig(entry_named(dig(pod->live, "volumes"), covered), "persistentVolumeClaim") ||
         has_claim_template(dig(comparison->live, "spec.volumeClaimTemplates"), covered));
    return is_claim && !holds_settings(comparison->pool, pod, text_at(finding->expected, "name"));
}

static bool changes_bucket(const Place *place)
{
    const Place *variable = place_within(place, &env_var_shape);
    return variable && variable->key && names_bucket(variable->key) &&
           (*text_at(variable->live, "value") || dig(variable->live, "valueFrom"));
}

static bool moves_data(const Comparison *comparison, const Finding *finding)
{
    const Place *place = finding->place;
    WaiverTarget target = {.object = comparison->identity, .place = place};
    const Waivers *locations = &comparison->data.locations;
    bool names_store = waivers_find(locations, &target, NULL) ||
                       (place->live && waivers_reach_below(locations, &target)) ||
                       changes_bucket(place);
    return names_store && !is_same_store(comparison->pool, json_string_value(finding->actual),
                                         json_string_value(finding->expected));
}

static int64_t replicas_in(const json_t *count)
{
    return count ? json_integer_value(count) : 1;
}

/* A StatefulSet also sheds pods when its first ordinal moves. */
static bool sheds_pods(const Comparison *comparison, const Finding *finding)
{
    if (!is_workload_kind(comparison->identity.kind))
        return false;
    if (place_is(finding->place, "spec.replicas"))
        return replicas_in(finding->expected) < replicas_in(finding->actual);
    return renumbers_pods(comparison, finding);
}

/* The policy that the patch sets counts as much as the one that it finds. */
static bool sheds_claims(const Comparison *comparison)
{
    Pool *pool = comparison->pool;
    Value spec = value_select(pool, comparison->desired, "spec");
    Value policy = value_select(pool, spec, "persistentVolumeClaimRetentionPolicy");
    bool will_delete = value_equal(value_select(pool, policy, "whenScaled"), value_text("Delete"));
    return scaling_deletes_claims(comparison->live, comparison->context->live_objects) ||
           (will_delete && dig(comparison->live, "spec.volumeClaimTemplates"));
}

static const char *loss_by_deletion(const Comparison *comparison)
{
    const char *loss = why_deletion_loses_data(comparison->live, comparison->context->live_objects);
    return !loss && comparison->data.is_in_pods ? IN_PODS : loss;
}

static const char *loss_by_repair(const Comparison *comparison, const Finding *finding)
{
    const Place *place = finding->place;
    if (!place->parent)
        return loss_by_deletion(comparison);
    if (unhooks_claim(place) || unhooks_claim_template(comparison, finding))
        return "the pods would no longer use the claim that holds their data";
    if (mounts_over_claim(comparison, finding))
        return "the new mount would hide part of the claim that holds the pods' data";
    if (moves_data(comparison, finding))
        return "the pods would keep their data elsewhere, and what they have stored stays behind";
    if (finding->remedy == REMEDY_RECREATE)
        return loss_by_deletion(comparison);
    if (sheds_pods(comparison, finding) && sheds_claims(comparison))
        return "the cluster deletes the claims of the pods that go";
    if (renumbers_pods(comparison, finding) &&
        json_array_size(dig(comparison->live, "spec.volumeClaimTemplates")))
        return "pods with other ordinals have other claims, and the data stays behind in the old "
               "ones";
    bool ends_pods = sheds_pods(comparison, finding) || changes_pods(comparison, finding);
    return comparison->data.is_in_pods && ends_pods ? IN_PODS : NULL;
}

void mark_data_loss(Comparison *comparison)
{
    for (size_t i = 0; comparison->live && i < comparison->finding_count; i++)
        if (!comparison->findings[i]->data_loss)
            comparison->findings[i]->data_loss =
                loss_by_repair(comparison, comparison->findings[i]);
}

bool allows_data_loss(const Comparison *comparison)
{
    const specdrift_options *options = comparison->context->options;
    const json_t *allowed;
    EACH_ITEM (allowed, options->allow_data_loss_for)
        if (same_text(dig_text(allowed, "kind"), comparison->identity.kind) &&
            same_text(dig_text(allowed, "name"), comparison->identity.name))
            return true;
    return options->allow_data_loss;
}

/* Any setting of the pods may belong to a change of their storage, as an endpoint does to a bucket.
 */
static bool is_unrelated_to_storage(const Finding *finding, bool pods_move_data)
{
    return finding->remedy == REMEDY_PATCH && !finding->data_loss &&
           (!pods_move_data || finding->place->shape == &image_shape ||
            !place_within(finding->place, &pod_template_shape));
}

void leave_out_data_loss(Comparison *comparison)
{
    Finding **findings = comparison->findings;
    bool loses_data = false;
    bool pods_move_data = false;
    bool has_unrelated = false;
    mark_data_loss(comparison);
    for (size_t i = 0; i < comparison->finding_count; i++) {
        loses_data |= findings[i]->data_loss != NULL;
        pods_move_data |= findings[i]->data_loss && changes_pods(comparison, findings[i]);
    }
    for (size_t i = 0; i < comparison->finding_count; i++)
        has_unrelated |= is_unrelated_to_storage(findings[i], pods_move_data);
    if (!loses_data || !has_unrelated || allows_data_loss(comparison))
        return;
    /* Recreating the object would carry out every finding, so that is left to a person too. */
    for (size_t i = 0; i < comparison->finding_count; i++)
        if (!is_unrelated_to_storage(findings[i], pods_move_data) &&
            findings[i]->remedy != REMEDY_MANUAL) {
            findings[i]->remedy = REMEDY_MANUAL;
            findings[i]->message = NEEDS_CONSENT;
        }
    withhold_unsafe_edits(comparison);
}
