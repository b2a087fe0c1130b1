/*
 * Recognises a volume that was renamed, and a mount that was moved. A comparison sees each as
 * missing, and adding it would restart the pods only to give them a twin.
 */
#include "compare/owners.h"
#include "compare/safety_rules.h"

/* The other fields of a source, such as defaultMode, do not change what the volume holds. */
static bool have_same_source(const json_t *a, const json_t *b)
{
    static const char *const names[] = {"persistentVolumeClaim.claimName",
                                        "secret.secretName",
                                        "configMap.name",
                                        "hostPath.path",
                                        "projected.sources",
                                        "nfs",
                                        "csi"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (dig(a, names[i]) && same_json(dig(a, names[i]), dig(b, names[i])))
            return same_json(dig(a, "secret.items"), dig(b, "secret.items")) &&
                   same_json(dig(a, "configMap.items"), dig(b, "configMap.items"));
    return false;
}

static void withhold_twin_volume(Finding *missing, const Review *patched)
{
    for (const Place **each = entries_below(patched, patched->pod, "volumes"); *each; each++)
        if ((*each)->key && !desires_entry((*each)->parent, (*each)->key) &&
            have_same_source(missing->expected, (*each)->live))
            withhold(missing, REMEDY_MANUAL,
                     format_text(patched->pool, "the volume %s seems to be this one, renamed",
                                 (*each)->key));
}

static bool desires_mount(const Place *mounts, const char *path)
{
    for (size_t i = 0; mounts->desired && i < mounts->desired->count; i++) {
        const Value *own = value_member(mounts->desired->items[i], "mountPath");
        if (own && own->kind == VALUE_TEXT && same_text(own->text, path))
            return true;
    }
    return false;
}

static bool mount_the_same(const json_t *a, const json_t *b)
{
    static const char *const fields[] = {"name", "subPath", "subPathExpr"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!same_text(text_at(a, fields[i]), text_at(b, fields[i])))
            return false;
    return true;
}

/* The path at which the operator has this mount in the same container, or NULL. */
static const char *moved_to(Comparison *comparison, const Finding *missing, const Review *patched)
{
    const Place *mounts = missing->place->parent;
    for (const Place **container = patched->containers; *container; container++) {
        if (!same_text((*container)->key, mounts->parent->key))
            continue;
        for (const Place **each = entries_below(patched, *container, "volumeMounts"); *each; each++)
            if (mount_the_same(missing->expected, (*each)->live) &&
                !desires_mount(mounts, dig_text((*each)->live, "mountPath")) &&
                writer_of(comparison, *each) != WRITER_OTHER)
                return dig_text((*each)->live, "mountPath");
    }
    return NULL;
}

static bool names_path(Pool *pool, const json_t *value, const char *path)
{
    const char *text = value ? encode_json(pool, value) : "";
    return strstr(text, format_text(pool, "%s/", path)) ||
           strstr(text, format_text(pool, "%s\"", path));
}

/* An env var or an argument that names the missing mount's path would lead to no file. */
static void withhold_users_of(Comparison *comparison, const Finding *missing)
{
    Pool *pool = comparison->pool;
    const Place *container = missing->place->parent->parent;
    const char *path = text_at(missing->expected, "mountPath");
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *other = comparison->findings[i];
        const Place *own = place_within(other->place, container->shape);
        if (own && same_text(own->key, container->key) && names_path(pool, other->expected, path))
            withhold(other, REMEDY_MANUAL,
                     format_text(pool, "it needs the mount at %s, which cannot be added", path));
    }
}

static void withhold_twin_mount(Comparison *comparison, Finding *missing, const Review *patched)
{
    const char *path = moved_to(comparison, missing, patched);
    if (!path)
        return;
    withhold(missing, REMEDY_MANUAL,
             format_text(patched->pool, "the mount at %s seems to be this one, moved", path));
    withhold_users_of(comparison, missing);
}

void keep_one_of_each_volume(Comparison *comparison, const Review *patched)
{
    for (size_t i = 0; patched->pod && i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        if (finding->actual || !finding->place->is_item)
            continue;
        if (finding->place->shape == &volume_shape)
            withhold_twin_volume(finding, patched);
        else if (finding->place->shape == &mount_shape)
            withhold_twin_mount(comparison, finding, patched);
    }
}
