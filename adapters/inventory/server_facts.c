/* Asks the API server about what a report's patches rely on. */
#include "inventory/server_facts.h"

static const char *plural_of(const char *kind)
{
    return equal(kind, "Secret")      ? "secrets"
           : equal(kind, "ConfigMap") ? "configmaps"
                                      : "persistentvolumeclaims";
}

/* Completes the sentence "it would point pods at X, which ...". NULL if the object is there. */
static const char *why_unavailable(Client *client, ObjectName name)
{
    Target target = {name.api_version, name.kind, plural_of(name.kind),
                     name.namespace,   name.name, .metadata_only = true};
    json_t *object = NULL;
    Reply reply = client_get(client, &target, &object, &(Failure){""});
    bool is_going = json_at(object, "metadata.deletionTimestamp");
    json_decref(object);
    if (reply == REPLY_OK)
        return is_going ? "is being deleted" : NULL;
    if (reply == REPLY_NOT_FOUND)
        return "does not exist";
    return reply == REPLY_FORBIDDEN ? "may not exist; you lack the right to get it"
                                    : "may not exist; it could not be read";
}

json_t *find_unavailable(Client *client, const json_t *report)
{
    json_t *unavailable = NULL;
    size_t i, j;
    const json_t *step;
    json_t *object;
    json_array_foreach (json_at(report, "plan"), i, step)
        json_array_foreach (json_at(step, "reliesOn"), j, object) {
            const char *reason = why_unavailable(client, name_in(object));
            if (!reason)
                continue;
            json_t *entry = json_copy(object);
            json_object_set_new(entry, "reason", json_string(reason));
            unavailable = unavailable ? unavailable : json_array();
            json_array_append_new(unavailable, entry);
        }
    return unavailable;
}

/* Older servers refuse a few changes of these two kinds that newer ones take. */
json_t *find_server_version(Client *client, const json_t *report)
{
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(report, "objects"), i, object)
        if (json_at(object, "patch") && (equal(text_at(object, "kind"), "StatefulSet") ||
                                         equal(text_at(object, "kind"), "PersistentVolumeClaim")))
            return client_server_version(client);
    return NULL;
}
