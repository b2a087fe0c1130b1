/* Finds what a newer CRD does to a stored resource, and when an installation moves house. */
#include "plan/internal.h"

#include "compare/pods.h"
#include "crd/crd.h"

json_t *new_effect(const char *type, const char *path, const char *message)
{
    return must(json_pack("{sssoso}", "type", type, "path", json_of_text(path), "message",
                          json_of_text(message)));
}

static void add_effect(Pool *pool, json_t *effects, const char *type, const char *path,
                       const char *message)
{
    json_t *effect = pool_keep(pool, new_effect(type, path, message));
    if (!has_item(effects, effect))
        append(pool, effects, effect);
}

typedef struct {
    const json_t *first;
    const json_t *second;
} Pair;

/* ---- The CRD ---- */

static json_t *crd_job(Pool *pool, const void *context)
{
    const Pair *given = context;
    const json_t *resource = given->second, *part;
    const char *api_version = name_of(resource).api_version, *key;
    const char *slash = strchr(api_version, '/');
    Crd crd = crd_read(pool, given->first, "its CRD");
    const CrdVersion *version = slash ? crd_version(&crd, slash + 1) : NULL;
    json_t *effects = new_array(pool), *lost = new_object(pool);
    if (!version || !version->served) {
        add_effect(pool, effects, "invalid", "apiVersion",
                   format_text(pool, "the new CRD does not serve %s", api_version));
        return effects;
    }
    const json_t *stored = schema_coerce(
        &(Coercion){pool, .defaults = true, .lost_elsewhere = lost}, version->node, resource);
    EACH_FIELD (key, part, stored) {
        const json_t *schema = is_content_key(key) ? schema_of_key(version->schema, key) : NULL;
        const char *error = schema_validate(pool, schema, part, &(Location){NULL, key}).error;
        if (error)
            add_effect(pool, effects, "invalid", copy_bytes(pool, error, strcspn(error, " ")),
                       format_text(pool, "under the new CRD, %s", error));
    }
    EACH_FIELD (key, part, lost)
        add_effect(pool, effects, "loses-field", key,
                   format_text(pool, "the new CRD lacks %s, so the server drops it", key));
    return effects;
}

json_t *effects_of_crd(const json_t *crd, const json_t *resource)
{
    json_t *effects = NULL;
    if (crd)
        pool_run_json(&effects, crd_job, &(Pair){crd, resource}, NULL);
    return effects ? effects : json_array();
}

/* ---- Hosts ---- */

static void add_host(Pool *pool, json_t *hosts, const json_t *host)
{
    if (json_string_length(host) && !has_item(hosts, host))
        append(pool, hosts, host);
}

static json_t *hosts_of(Pool *pool, const json_t *objects)
{
    json_t *hosts = new_array(pool);
    const json_t *object, *each;
    EACH_ITEM (object, objects) {
        const char *kind = name_of(object).kind;
        EACH_ITEM (each, equal(kind, "Ingress") ? dig(object, "spec.rules") : NULL)
            add_host(pool, hosts, dig(each, "host"));
        EACH_ITEM (each, equal(kind, "HTTPRoute") ? dig(object, "spec.hostnames") : NULL)
            add_host(pool, hosts, each);
        add_host(pool, hosts, equal(kind, "Route") ? dig(object, "spec.host") : NULL);
    }
    return hosts;
}

static void compare_hosts(Pool *pool, json_t *effects, const json_t *before, const json_t *after)
{
    const json_t *old = hosts_of(pool, before), *now = hosts_of(pool, after), *host;
    EACH_ITEM (host, json_array_size(old) ? now : NULL)
        if (!has_item(old, host))
            add_effect(pool, effects, "changes-host", "",
                       format_text(pool, "it gets the new host %s", json_string_value(host)));
    EACH_ITEM (host, old)
        if (!has_item(now, host))
            add_effect(pool, effects, "changes-host", "",
                       format_text(pool, "it loses the host %s", json_string_value(host)));
}

/* ---- Claims ---- */

/* A claim from a StatefulSet's template is named after both. NULL for any other volume. */
static const char *claim_of_volume(Pool *pool, const json_t *workload, const char *volume)
{
    const json_t *template;
    EACH_ITEM (template, dig(workload, "spec.volumeClaimTemplates"))
        if (equal(name_of(template).name, volume))
            return format_text(pool, "%s-%s-0", volume, name_of(workload).name);
    return dig_text(entry_named(dig(pod_template_of(workload), "spec.volumes"), volume),
                    "persistentVolumeClaim.claimName");
}

/* Each mounted claim, as {"workload", "volume", "path", "claim"}. */
static json_t *mounts_of(Pool *pool, const json_t *objects)
{
    json_t *mounts = new_array(pool);
    const json_t *object, *container, *mount;
    EACH_ITEM (object, objects) {
        const json_t *containers = all_containers(pool, dig(pod_template_of(object), "spec"));
        EACH_ITEM (container, is_history_kind(name_of(object).kind) ? NULL : containers)
            EACH_ITEM (mount, dig(container, "volumeMounts")) {
                const char *claim = claim_of_volume(pool, object, text_at(mount, "name"));
                if (claim)
                    append(pool, mounts,
                           pack(pool, "{ssssssss}", "workload", name_of(object).name, "volume",
                                text_at(mount, "name"), "path", text_at(mount, "mountPath"),
                                "claim", claim));
            }
    }
    return mounts;
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
    return equal(text_at(a, key), text_at(b, key));
}

/* Whether a mount has this claim. If `user` is a mount too, it must be of the same workload. */
static bool has_claim(const json_t *mounts, const json_t *claim, const json_t *user)
{
    const json_t *mount;
    EACH_ITEM (mount, mounts)
        if (agree(mount, claim, "claim") && (!user || agree(mount, user, "workload")))
            return true;
    return false;
}

/* The old workload may stay beside one with a new name, so a mount is known by its place. */
static void compare_claims(Pool *pool, json_t *effects, const json_t *before, const json_t *after)
{
    const json_t *old = mounts_of(pool, before), *now = mounts_of(pool, after), *mount, *earlier;
    EACH_ITEM (mount, now) {
        const char *claim = text_at(mount, "claim");
        if (has_claim(old, mount, NULL) || object_among(before, "PersistentVolumeClaim", claim))
            continue;
        EACH_ITEM (earlier, old)
            if ((agree(earlier, mount, "path") || agree(earlier, mount, "volume")) &&
                !has_claim(now, earlier, mount))
                add_effect(pool, effects, "moves-to-empty-claim", "",
                           format_text(pool, "%s gets the new, empty claim %s in place of %s",
                                       text_at(mount, "workload"), claim,
                                       text_at(earlier, "claim")));
    }
}

static json_t *trial_job(Pool *pool, const void *context)
{
    const Pair *objects = context;
    json_t *effects = new_array(pool);
    compare_claims(pool, effects, objects->first, objects->second);
    compare_hosts(pool, effects, objects->first, objects->second);
    return effects;
}

void add_effects_of_trial(json_t *effects, const json_t *before, const json_t *after)
{
    json_t *found = NULL;
    pool_run_json(&found, trial_job, &(Pair){before, after}, NULL);
    json_array_extend(effects, found);
    json_decref(found);
}
