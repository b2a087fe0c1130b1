/* Finds the objects that a resource names, and copies them without any Secret's data. */
#include "recording/recorder.h"

#include "cluster/encoding.h"
#include "compare/operator.h"
#include "recording/objects.h"

/* ---- Copies ---- */

static void add_keys(json_t *keys, const json_t *map, const char *prefix)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)map, key, value)
        if (starts_with(key, prefix))
            json_object_set_new(keys, key + strlen(prefix), json_null());
}

/* The managedFields of a Secret list its keys, so its metadata is enough. */
static json_t *keys_of_secret(const json_t *secret)
{
    json_t *keys = json_object();
    add_keys(keys, dig(secret, "data"), "");
    add_keys(keys, dig(secret, "stringData"), "");
    const json_t *entry;
    EACH_ITEM (entry, dig(secret, "metadata.managedFields")) {
        add_keys(keys, dig(entry, "fieldsV1.f:data"), "f:");
        add_keys(keys, dig(entry, "fieldsV1.f:stringData"), "f:");
    }
    return keys;
}

/*
 * The operator may parse a value, so a port is a number and a file of JSON is JSON. It may also
 * take a part of one, so the words of two runs differ in their length and in every place.
 */
static char *placeholder_for(const char *key, unsigned run)
{
    const char *word = run % 2 ? "substitutions" : "placeholder";
    size_t length = strlen(key);
    const char *end = key + (length > 4 ? length - 4 : 0);
    if (strcasecmp(end, "port") == 0)
        return xprintf("%u", 41001 + run);
    if (same_text(end, "json") || same_text(key, ".dockercfg"))
        return xprintf("{\"%s%u\": {}}", word, run);
    return xprintf("%s%u", word, run);
}

static json_t *placeholder_secret(const json_t *secret, unsigned run)
{
    json_t *data = keys_of_secret(secret), *value;
    const char *key;
    json_object_foreach (data, key, value) {
        char *placeholder = placeholder_for(key, run);
        Buffer encoded = {0};
        buffer_add_base64(&encoded, placeholder);
        json_object_set_new(data, key, json_string(encoded.bytes));
        buffer_free(&encoded);
        free(placeholder);
    }
    bool is_tls = json_object_get(data, "tls.crt") && json_object_get(data, "tls.key");
    const char *type = text_at(secret, "type");
    /* Tools keep copies of the data in annotations. */
    json_t *metadata = json_deep_copy(dig(secret, "metadata"));
    json_object_del(metadata, "annotations");
    return json_pack("{sssssossso}", "apiVersion", "v1", "kind", "Secret", "metadata", metadata,
                     "type",
                     *type && !strstr(type, "token") ? type
                     : is_tls                        ? "kubernetes.io/tls"
                                                     : "Opaque",
                     "data", data);
}

/* An operator passes such a value on, and decides nothing by it. */
static bool is_login_or_address(const char *key)
{
    static const char *const endings[] = {
        "password",  "passwd", "pass",    "pwd",      "secret",   "token",
        "key",       "user",   "name",    "id",       "auth",     "credentials",
        "host",      "port",   "address", "endpoint", "database", "db",
        "bucket",    "region", "crt",     "cert",     "pem",      "dockerconfigjson",
        "dockercfg", NULL};
    size_t length = strlen(key);
    for (const char *const *ending = endings; *ending; ending++)
        if (length >= strlen(*ending) && strcasecmp(key + length - strlen(*ending), *ending) == 0)
            return true;
    return false;
}

json_t *setting_in_secrets(const RecordedResource *recorded)
{
    const json_t *both[] = {recorded->inputs, recorded->outside}, *input, *value;
    const char *key;
    for (size_t i = 0; i < COUNT_OF(both); i++)
        EACH_ITEM (input, both[i])
            if (same_text(name_of(input).kind, "Secret") && !has_item(recorded->cached, input))
                EACH_FIELD (key, value, dig(input, "data"))
                    if (!is_login_or_address(key))
                        return json_sprintf("the key %s of the Secret %s", key,
                                            name_of(input).name);
    return NULL;
}

/* The sandbox has another range of addresses. */
static void drop_addresses(json_t *spec)
{
    if (!same_text(text_at(spec, "clusterIP"), "None"))
        json_object_del(spec, "clusterIP");
    json_object_del(spec, "clusterIPs");
    json_object_del(spec, "ipFamilies");
}

json_t *copy_for_sandbox(const json_t *object, unsigned run)
{
    Identity name = name_of(object);
    bool is_core = same_text(name.api_version, "v1");
    json_t *copy = is_core && same_text(name.kind, "Secret") ? placeholder_secret(object, run)
                                                             : json_deep_copy(object);
    json_object_del(copy, "status");
    if (is_core && same_text(name.kind, "Service"))
        drop_addresses(dig(copy, "spec"));
    return copy;
}

json_t *copy_as_input(const json_t *object)
{
    json_t *copy = copy_for_sandbox(object, 0);
    if (!same_text(name_of(object).api_version, "v1") || same_text(name_of(object).kind, "Node"))
        json_object_set_new(copy, "status", json_deep_copy(dig(object, "status")));
    /* The copy starts at generation 1. */
    if (dig(copy, "status.observedGeneration"))
        json_object_set_new(dig(copy, "status"), "observedGeneration", json_integer(1));
    return copy;
}

/* ---- Finding them ---- */

const char *const CORE_INPUT_KINDS[] = {"Secret",         "ConfigMap", "PersistentVolumeClaim",
                                        "ServiceAccount", "Service",   NULL};

/*
 * Whether the operator made the object for this resource, and did not merely adopt it. It did if
 * the manager that set the owner reference also wrote the content.
 */
static bool is_made_for(const json_t *object, const json_t *resource)
{
    const json_t *entry = entry_that_set_owner(object);
    bool is_adopted = entry && (dig(object, "data") || dig(object, "spec")) &&
                      json_object_size(dig(entry, "fieldsV1")) <= 1;
    return find_named(dig(object, "metadata.ownerReferences"), identity_of(resource)) &&
           !is_adopted;
}

typedef struct {
    const LiveStore *live;
    const json_t *kinds;
    RecordedResource *recorded;
} Search;

/* A Secret that the operator made is given too, since its user may have changed its keys. */
static bool add_input(const Search *search, const json_t *kind, const char *name)
{
    const json_t *resource = search->recorded->resource;
    Identity wanted = {text_at(kind, "apiVersion"), text_at(kind, "kind"),
                       name_of(resource).namespace, name};
    if (same_text(wanted.kind, name_of(resource).kind) && same_text(name, name_of(resource).name))
        return true;
    bool is_outside = json_is_true(dig(kind, "clusterScoped"));
    json_t *inputs = is_outside ? search->recorded->outside : search->recorded->inputs;
    json_t *object = is_outside || *wanted.namespace ? live_find(search->live, wanted) : NULL;
    if (!object)
        return false;
    if (!find_named(inputs, wanted) &&
        (same_text(wanted.kind, "Secret") || !is_made_for(object, resource)))
        json_array_append_new(inputs, copy_as_input(object));
    json_decref(object);
    return true;
}

static bool may_have_missed(const LiveStore *live, const char *field)
{
    const char *kind = strcasestr(field, "secret")      ? "Secret"
                       : strcasestr(field, "configmap") ? "ConfigMap"
                                                        : NULL;
    return kind &&
           (!live->cluster.inventory.complete || cluster_is_unreadable(&live->cluster, kind));
}

static bool is_object_name(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-.")];
}

/* `field` is the nearest key that says more than "name", such as "secretRef". */
static void search_in(const Search *search, const json_t *part, const char *field)
{
    const char *key, *text = json_string_value(part);
    json_t *child;
    json_object_foreach ((json_t *)part, key, child)
        search_in(search, child, same_text(key, "name") ? field : key);
    EACH_ITEM (child, part)
        search_in(search, child, field);
    if (!text || !is_object_name(text))
        return;
    bool is_found = false;
    EACH_ITEM (child, search->kinds)
        is_found |= add_input(search, child, text);
    if (!is_found && may_have_missed(search->live, field))
        json_array_append(search->recorded->lacked, (json_t *)part);
}

static bool refers_to(const json_t *part, const json_t *name)
{
    const char *key;
    json_t *child;
    json_object_foreach ((json_t *)part, key, child)
        if (json_equal(child, name) ? same_text(key, "name") || same_text(key, "secretName")
                                    : refers_to(child, name))
            return true;
    EACH_ITEM (child, part)
        if (refers_to(child, name))
            return true;
    return false;
}

/* A field such as clientSecret may hold a secret itself, so only a name that is in use is kept. */
static void keep_names_in_use(const LiveStore *live, const RecordedResource *recorded)
{
    json_t *owned =
        json_array_size(recorded->lacked) ? live_descendants_of(live, recorded->resource) : NULL;
    for (size_t i = json_array_size(recorded->lacked); i-- > 0;)
        if (!refers_to(owned, json_array_get(recorded->lacked, i)))
            json_array_remove(recorded->lacked, i);
    json_decref(owned);
}

void gather_inputs(LiveStore *live, RecordedResources selected, const json_t *kinds)
{
    json_t *all = json_array(), *kind;
    for (size_t i = 0; CORE_INPUT_KINDS[i]; i++)
        json_array_append_new(all,
                              json_pack("{ssss}", "apiVersion", "v1", "kind", CORE_INPUT_KINDS[i]));
    json_array_extend(all, (json_t *)kinds);
    size_t i;
    json_array_foreach (all, i, kind)
        live_read(live, text_at(kind, "apiVersion"), text_at(kind, "kind"), 0);
    for (RecordedResource *recorded = selected.items; recorded != selected.items + selected.count;
         recorded++) {
        search_in(&(Search){live, all, recorded}, dig(recorded->resource, "spec"), "");
        keep_names_in_use(live, recorded);
    }
    json_decref(all);
}
