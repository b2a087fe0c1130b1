/* Finds what a newer CRD does to a stored resource, and when its host or its claim changes. */
#include "plan/internal.h"

#include "compare/pods.h"
#include "crd/crd.h"
#include "recording/objects.h"

void add_effect(FoundEffects *effects, EffectType type, const char *path, const char *format, ...)
{
    Pool *pool = &effects->pool;
    va_list arguments;
    va_start(arguments, format);
    Effect effect = {type, format_text(pool, "%s", path), format_list(pool, format, arguments)};
    va_end(arguments);
    EACH_IN (other, effects->list)
        if (other->type == type && same_text(other->path, path) &&
            same_text(other->message, effect.message))
            return;
    *ADD_TO(pool, effects->list) = effect;
}

void give_effects(Report *report, const FoundEffects *effects)
{
    EACH_IN (effect, effects->list) {
        Effect copy = {effect->type, text_in(report, effect->path),
                       text_in(report, effect->message)};
        *ADD_TO(&report->pool, report->effects) = copy;
    }
}

typedef struct {
    FoundEffects *effects;
    const json_t *first;
    const json_t *second;
} Pair;

/* ---- The CRD ---- */

static void crd_job(Pool *pool, void *context)
{
    const Pair *given = context;
    const json_t *resource = given->second, *part;
    const char *api_version = name_of(resource).api_version, *key;
    const char *slash = strchr(api_version, '/');
    Crd crd = crd_read(pool, given->first, "its CRD");
    const CrdVersion *version = slash ? crd_version(&crd, slash + 1) : NULL;
    FoundEffects *effects = given->effects;
    json_t *lost = new_object(pool);
    if (!version || !version->served) {
        add_effect(effects, EFFECT_INVALID, "apiVersion", "the new CRD does not serve %s",
                   api_version);
        return;
    }
    const json_t *stored = schema_coerce(
        &(Coercion){pool, .defaults = true, .lost_elsewhere = lost}, version->node, resource);
    EACH_FIELD (key, part, stored) {
        const json_t *schema = is_content_key(key) ? schema_of_key(version->schema, key) : NULL;
        const char *error = schema_validate(pool, schema, part, &(Location){NULL, key}).error;
        if (error)
            add_effect(effects, EFFECT_INVALID, copy_bytes(pool, error, strcspn(error, " ")),
                       "under the new CRD, %s", error);
    }
    EACH_FIELD (key, part, lost)
        add_effect(effects, EFFECT_LOSES_FIELD, key, "the new CRD lacks %s, so the server drops it",
                   key);
}

void add_effects_of_crd(FoundEffects *effects, const json_t *crd, const json_t *resource)
{
    if (crd)
        pool_run(crd_job, &(Pair){effects, crd, resource}, NULL);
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
        EACH_ITEM (each, same_text(kind, "Ingress") ? dig(object, "spec.rules") : NULL)
            add_host(pool, hosts, dig(each, "host"));
        EACH_ITEM (each, same_text(kind, "HTTPRoute") ? dig(object, "spec.hostnames") : NULL)
            add_host(pool, hosts, each);
        add_host(pool, hosts, same_text(kind, "Route") ? dig(object, "spec.host") : NULL);
    }
    return hosts;
}

static void compare_hosts(Pool *pool, FoundEffects *effects, const json_t *before,
                          const json_t *after)
{
    const json_t *old = hosts_of(pool, before), *now = hosts_of(pool, after), *host;
    EACH_ITEM (host, json_array_size(old) ? now : NULL)
        if (!has_item(old, host))
            add_effect(effects, EFFECT_CHANGES_HOST, "", "it gets the new host %s",
                       json_string_value(host));
    EACH_ITEM (host, old)
        if (!has_item(now, host))
            add_effect(effects, EFFECT_CHANGES_HOST, "", "it loses the host %s",
                       json_string_value(host));
}

/* ---- Claims ---- */

/* A claim from a StatefulSet's template is named after both. NULL for any other volume. */
static const char *claim_of_volume(Pool *pool, const json_t *workload, const char *volume)
{
    const json_t *template;
    EACH_ITEM (template, dig(workload, "spec.volumeClaimTemplates"))
        if (same_text(name_of(template).name, volume))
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
    return same_text(text_at(a, key), text_at(b, key));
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
static void compare_claims(Pool *pool, FoundEffects *effects, const json_t *before,
                           const json_t *after)
{
    const json_t *old = mounts_of(pool, before), *now = mounts_of(pool, after), *mount, *earlier;
    EACH_ITEM (mount, now) {
        const char *claim = text_at(mount, "claim");
        if (has_claim(old, mount, NULL) ||
            find_named(before, (Identity){.kind = "PersistentVolumeClaim", .name = claim}))
            continue;
        EACH_ITEM (earlier, old)
            if ((agree(earlier, mount, "path") || agree(earlier, mount, "volume")) &&
                !has_claim(now, earlier, mount))
                add_effect(effects, EFFECT_MOVES_TO_EMPTY_CLAIM, "",
                           "%s gets the new, empty claim %s in place of %s",
                           text_at(mount, "workload"), claim, text_at(earlier, "claim"));
    }
}

static void trial_job(Pool *pool, void *context)
{
    const Pair *objects = context;
    compare_claims(pool, objects->effects, objects->first, objects->second);
    compare_hosts(pool, objects->effects, objects->first, objects->second);
}

void add_effects_of_trial(FoundEffects *effects, const json_t *before, const json_t *after)
{
    pool_run(trial_job, &(Pair){effects, before, after}, NULL);
}
