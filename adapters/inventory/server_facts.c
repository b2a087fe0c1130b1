/* Asks the API server about what a report's patches rely on. */
#include "inventory/server_facts.h"

static const char *plural_of(const char *kind)
{
    return same_text(kind, "Secret")      ? "secrets"
           : same_text(kind, "ConfigMap") ? "configmaps"
                                          : "persistentvolumeclaims";
}

static bool holds_key(const json_t *config_map, const char *key)
{
    return json_object_get(dig(config_map, "data"), key) ||
           json_object_get(dig(config_map, "binaryData"), key);
}

/* A Secret's data is never read, but its managedFields name the keys, if it has any of those. */
static bool lists_only_other_keys(const json_t *secret, const char *key)
{
    static const char *const maps[] = {"fieldsV1.f:data", "fieldsV1.f:stringData"};
    char *field = xprintf("f:%s", key);
    bool lists_keys = false;
    bool lists_this_key = false;
    const json_t *entry;
    EACH_ITEM (entry, dig(secret, "metadata.managedFields"))
        for (size_t j = 0; j < sizeof maps / sizeof *maps; j++) {
            lists_keys |= json_object_size(dig(entry, maps[j])) > 0;
            lists_this_key |= json_object_get(dig(entry, maps[j]), field) != NULL;
        }
    free(field);
    return lists_keys && !lists_this_key;
}

static json_t *why_unusable(const json_t *need, const json_t *object)
{
    if (dig(object, "metadata.deletionTimestamp"))
        return json_string("is being deleted");
    bool is_secret = same_text(text_at(need, "kind"), "Secret");
    const json_t *item;
    EACH_ITEM (item, dig(need, "keys")) {
        const char *key = json_string_value(item);
        if (is_secret && lists_only_other_keys(object, key))
            return json_sprintf("seems to have no key %s; its managedFields list only others", key);
        if (!is_secret && !holds_key(object, key))
            return json_sprintf("has no key %s", key);
    }
    return NULL;
}

/* Completes the sentence "it would point pods at X, which ...". NULL if the object will do. */
static json_t *why_unavailable(Client *client, const json_t *need)
{
    Identity name = name_in(need);
    bool reads_data = same_text(name.kind, "ConfigMap") && dig(need, "keys");
    Target target = {name.api_version, name.kind, plural_of(name.kind),
                     name.namespace,   name.name, .metadata_only = !reads_data};
    json_t *object = NULL;
    Reply reply = client_get(client, &target, &object, &(Failure){""});
    json_t *reason = reply == REPLY_OK ? why_unusable(need, object) : NULL;
    json_decref(object);
    if (reply == REPLY_OK)
        return reason;
    if (reply == REPLY_NOT_FOUND)
        return json_string("does not exist");
    return json_string(reply == REPLY_FORBIDDEN ? "may not exist; you lack the right to get it"
                                                : "may not exist; it could not be read");
}

json_t *find_unavailable(Client *client, const Report *report)
{
    json_t *unavailable = NULL;
    json_t *object;
    EACH_IN (step, report->plan)
        EACH_ITEM (object, step->relies_on) {
            json_t *reason = why_unavailable(client, object);
            if (!reason)
                continue;
            json_t *entry = json_copy(object);
            json_object_set_new(entry, "reason", reason);
            unavailable = unavailable ? unavailable : json_array();
            json_array_append_new(unavailable, entry);
        }
    return unavailable;
}

/* Older servers refuse a few changes of these two kinds that newer ones take. */
json_t *find_server_version(Client *client, const Report *report)
{
    EACH_IN (object, report->objects)
        if (object->patch && (same_text(object->identity.kind, "StatefulSet") ||
                              same_text(object->identity.kind, "PersistentVolumeClaim")))
            return client_server_version(client);
    return NULL;
}
