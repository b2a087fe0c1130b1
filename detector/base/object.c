/* Reads and matches the identity and the owner references of Kubernetes objects. */
#include "base/object.h"

static const char *set_text(const json_t *map, const char *key)
{
    const char *text = json_string_value(json_object_get(map, key));
    return text && *text ? text : NULL;
}

Identity identity_of(const json_t *object)
{
    const json_t *metadata = json_object_get(object, "metadata");
    return (Identity){set_text(object, "apiVersion"), set_text(object, "kind"),
                      set_text(metadata, "namespace"), set_text(metadata, "name")};
}

Identity identity_require(Pool *pool, const json_t *object, const char *what)
{
    Identity identity = identity_of(object);
    if (!identity.api_version || !identity.kind || !identity.name)
        pool_fail(pool, "%s has no %s", what,
                  !identity.kind          ? "kind"
                  : !identity.api_version ? "apiVersion"
                                          : "metadata.name");
    return identity;
}

static bool agree(const char *a, const char *b)
{
    return !a || !b || same_text(a, b);
}

bool identity_matches(Identity identity, const json_t *object)
{
    if (!same_text(identity.kind, set_text(object, "kind")))
        return false;
    Identity other = identity_of(object);
    return other.name && agree(identity.name, other.name) &&
           agree(identity.namespace, other.namespace) &&
           (!other.api_version || same_group(identity.api_version, other.api_version));
}

const json_t *find_matching(const json_t *objects, Identity identity)
{
    const json_t *object;
    EACH_ITEM (object, objects)
        if (identity_matches(identity, object))
            return object;
    return NULL;
}

json_t *identity_json(Pool *pool, Identity identity)
{
    json_t *json = new_object(pool);
    put_text(pool, json, "apiVersion", identity.api_version);
    put_text(pool, json, "kind", identity.kind);
    put_text(pool, json, "namespace", identity.namespace ? identity.namespace : "");
    put_text(pool, json, "name", identity.name);
    return json;
}

bool is_owned_by(const json_t *object, const json_t *owner)
{
    const char *uid = set_text(dig(owner, "metadata"), "uid");
    Identity identity = identity_of(owner);
    const json_t *references = dig(object, "metadata.ownerReferences");
    const json_t *reference;
    EACH_ITEM (reference, references) {
        if (uid && set_text(reference, "uid")
                ? same_text(uid, set_text(reference, "uid"))
                : same_text(identity.kind, set_text(reference, "kind")) &&
                      same_text(identity.name, set_text(reference, "name")))
            return agree(identity.namespace, identity_of(object).namespace);
    }
    return false;
}

const char *rival_owner(const json_t *object, const json_t *owner)
{
    Identity identity = identity_of(owner);
    const char *rival = NULL;
    const json_t *references = dig(object, "metadata.ownerReferences");
    const json_t *reference;
    EACH_ITEM (reference, references) {
        if (!same_text(identity.kind, set_text(reference, "kind")))
            continue;
        if (same_text(identity.name, set_text(reference, "name")))
            return NULL;
        rival = set_text(reference, "name");
    }
    return rival;
}
