/* Strips an installation of all that differs between namespaces, servers and moments. */
#include "probe/installation.h"

#include "base/object.h"

/* The server allocates the node ports above this one. */
enum { LAST_CHOSEN_NODE_PORT = 30085 };

static const char *replace_in(Pool *pool, const char *text, const char *old,
                              const char *replacement)
{
    Text result = {.pool = pool};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
        text_add_bytes(&result, text, (size_t)(at - text));
        text_add(&result, replacement);
    }
    if (!result.bytes)
        return text;
    text_add(&result, text);
    return text_string(&result);
}

static bool holds_text(const json_t *value, const char *text)
{
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        if (strstr(key, text) || holds_text(part, text))
            return true;
    EACH_ITEM (part, value)
        if (holds_text(part, text))
            return true;
    return json_is_string(value) && strstr(json_string_value(value), text);
}

json_t *replace_text(Pool *pool, const json_t *value, const char *old, const char *replacement)
{
    if (!*old || !holds_text(value, old))
        return (json_t *)value;
    if (json_is_string(value))
        return new_text(pool, replace_in(pool, json_string_value(value), old, replacement));
    json_t *copy = json_is_array(value) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        put(pool, copy, replace_in(pool, key, old, replacement),
            replace_text(pool, part, old, replacement));
    EACH_ITEM (part, value)
        append(pool, copy, replace_text(pool, part, old, replacement));
    return copy;
}

/* Data that is not plain text stays encoded. */
static const json_t *decoded(Pool *pool, const json_t *base64)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Text text = {.pool = pool};
    unsigned bits = 0, bit_count = 0;
    for (const char *c = json_string_value(base64); c && *c && strchr(digits, *c); c++) {
        bits = (bits << 6 | (unsigned)(strchr(digits, *c) - digits)) & 0xFFFF;
        bit_count += 6;
        if (bit_count < 8)
            continue;
        bit_count -= 8;
        unsigned char byte = (unsigned char)(bits >> bit_count);
        if (byte > '~' || (byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
            return base64;
        text_add_bytes(&text, (const char *)&byte, 1);
    }
    return new_text(pool, text_string(&text));
}

static void drop_allocations(json_t *service)
{
    json_t *spec = dig(service, "spec");
    json_t *port;
    if (!same_text(dig_text(spec, "clusterIP"), "None"))
        json_object_del(spec, "clusterIP");
    json_object_del(spec, "clusterIPs");
    json_object_del(spec, "healthCheckNodePort");
    EACH_ITEM (port, dig(spec, "ports"))
        if (json_integer_value(dig(port, "nodePort")) > LAST_CHOSEN_NODE_PORT)
            json_object_del(port, "nodePort");
}

static json_t *stripped(Pool *pool, const json_t *object)
{
    json_t *copy = new_object(pool), *metadata = new_object(pool);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, object)
        if (!same_text(key, "status") && !same_text(key, "metadata"))
            put(pool, copy, key, deep_copy(pool, value));
    EACH_FIELD (key, value, dig(object, "metadata"))
        if (is_one_of(key, (const char *[]){"name", "namespace", "labels", "annotations", NULL}))
            put(pool, metadata, key, deep_copy(pool, value));
    put(pool, copy, "metadata", metadata);
    if (same_text(dig_text(object, "apiVersion"), "v1")) {
        if (same_text(dig_text(object, "kind"), "Service"))
            drop_allocations(copy);
        if (same_text(dig_text(object, "kind"), "Secret"))
            EACH_FIELD (key, value, dig(object, "data"))
                put(pool, dig(copy, "data"), key, decoded(pool, value));
    }
    return copy;
}

/*
 * Jobs and the like record what has happened, so an edited installation rightly has more of them.
 * An object outside the namespace may belong to another trial.
 */
static bool is_compared(const json_t *object, const char *namespace)
{
    static const char *const history[] = {"Job", "Pod", "ControllerRevision", NULL};
    return !is_one_of(dig_text(object, "kind"), history) &&
           !dig(object, "metadata.deletionTimestamp") &&
           same_text(dig_text(object, "metadata.namespace"), namespace);
}

/* Operators copy these into labels, variables and settings. `text` shows quickly which they have.
 */
static json_t *without_identifiers(Pool *pool, json_t *objects, const char *text,
                                   const json_t *source)
{
    const char *uid = dig_text(source, "metadata.uid"),
               *address = dig_text(source, "spec.clusterIP");
    const char *prefix = dig_text(source, "metadata.generateName");
    if (uid && strstr(text, uid))
        objects = replace_text(pool, objects, uid, VARYING);
    if (address && !same_text(address, "None") && strstr(text, address))
        objects = replace_text(pool, objects, address, VARYING);
    if (prefix)
        objects = replace_text(pool, objects, dig_text(source, "metadata.name"),
                               format_text(pool, "%sgenerated", prefix));
    return objects;
}

json_t *installation_objects(Pool *pool, const json_t *installation)
{
    const json_t *resource = dig(installation, "resource"), *object;
    const char *namespace =
        identity_require(pool, resource, "an installation's resource").namespace;
    if (!namespace)
        pool_fail(pool, "an installation's resource has no namespace");
    json_t *objects = new_object(pool);
    EACH_ITEM (object, dig(installation, "objects")) {
        Identity identity = identity_require(pool, object, "an installation's object");
        if (is_compared(object, namespace))
            put(pool, objects, format_text(pool, "%s/%s", identity.kind, identity.name),
                stripped(pool, object));
    }
    const char *text = encode_json(pool, objects);
    objects = without_identifiers(pool, objects, text, resource);
    EACH_ITEM (object, dig(installation, "objects"))
        objects = without_identifiers(pool, objects, text, object);
    return replace_text(pool, objects, namespace, ANY_NAMESPACE);
}
