/* Says which objects hold data, and what makes them lose it. */
#include "kinds/data.h"

#include "kinds/rollouts.h"

#include <stdlib.h>

#define RETENTION "spec.persistentVolumeClaimRetentionPolicy."

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && !strncmp(text, prefix, length) && text[length] == '-' ? text + length + 1 : NULL;
}

/* A StatefulSet names its claims TEMPLATE-SET-ORDINAL. */
long ordinal_of_claim(const json_t *claim, Identity stateful_set, const char *template_name)
{
    Identity any_claim = {"v1", "PersistentVolumeClaim", stateful_set.namespace, NULL};
    if (!stateful_set.name || !identity_matches(any_claim, claim))
        return -1;
    const char *digits =
        after_prefix(after_prefix(identity_of(claim).name, template_name), stateful_set.name);
    return digits && *digits && !digits[strspn(digits, "0123456789")] ? strtol(digits, NULL, 10)
                                                                      : -1;
}

static bool has_owner_of_kind(const json_t *object, const char *kind)
{
    const json_t *owner;
    EACH_ITEM (owner, dig(object, "metadata.ownerReferences"))
        if (same_text(dig_text(owner, "kind"), kind))
            return true;
    return false;
}

static bool has_claim_owned_by(const json_t *stateful_set, const json_t *others, const char *kind)
{
    const json_t *template;
    const json_t *claim;
    EACH_ITEM (template, dig(stateful_set, "spec.volumeClaimTemplates"))
        EACH_ITEM (claim, others)
            if (ordinal_of_claim(claim, identity_of(stateful_set),
                                 text_at(template, "metadata.name")) >= 0 &&
                has_owner_of_kind(claim, kind))
                return true;
    return false;
}

/*
 * The controller carries out a retention policy by giving the claims an owner. After the policy
 * turns to Retain they keep that owner until the controller has seen the change, and so they may
 * have one whenever it lags behind.
 */
static bool deletes_claims(const json_t *stateful_set, const json_t *others, const char *policy,
                           const char *owner_kind)
{
    return json_array_size(dig(stateful_set, "spec.volumeClaimTemplates")) &&
           (same_text(dig_text(stateful_set, policy), "Delete") || controller_lags(stateful_set) ||
            has_claim_owned_by(stateful_set, others, owner_kind));
}

static bool takes_claims_along(const json_t *stateful_set, const json_t *others)
{
    return deletes_claims(stateful_set, others, RETENTION "whenDeleted", "StatefulSet");
}

bool scaling_deletes_claims(const json_t *stateful_set, const json_t *others)
{
    return deletes_claims(stateful_set, others, RETENTION "whenScaled", "Pod");
}

static const struct {
    const char *api_version;
    const char *kind;
    const char *loss;
    bool (*applies)(const json_t *object, const json_t *others); /* NULL if it always does. */
} holders[] = {
    {"v1", "PersistentVolumeClaim", "the claim's volume may be erased with it"},
    {"v1", "PersistentVolume", "the volume may be erased with it"},
    {"v1", "Namespace", "everything in the namespace is deleted with it"},
    {"apiextensions.k8s.io/v1", "CustomResourceDefinition",
     "every object of its kind is deleted with it"},
    {"snapshot.storage.k8s.io/v1", "VolumeSnapshot", "the snapshot may be erased with it"},
    {"apps/v1", "StatefulSet",
     "its claims may be deleted with it; kubectl delete --cascade=orphan keeps them",
     takes_claims_along},
};

const char *why_deletion_loses_data(const json_t *object, const json_t *others)
{
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        if (identity_matches((Identity){holders[i].api_version, holders[i].kind}, object) &&
            (!holders[i].applies || holders[i].applies(object, others)))
            return holders[i].loss;
    return NULL;
}

bool names_bucket(const char *variable)
{
    static const char *const endings[] = {"BUCKET", "BUCKET_NAME", "BUCKETNAME"};
    size_t length = strlen(variable);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t start = length - strlen(endings[i]);
        if (length >= strlen(endings[i]) && same_text(variable + start, endings[i]) &&
            (!start || variable[start - 1] == '_'))
            return true;
    }
    return false;
}
