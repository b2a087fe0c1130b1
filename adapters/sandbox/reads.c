/* Tells what an operator looked for, and keeps the objects that belong to no trial. */
#include "sandbox/reads.h"

#include "recording/objects.h"
#include "sandbox/internal.h"

json_t *trial_reads(Trial *trial)
{
    json_t *all = journal_reads(trial->journal), *reads = json_array(), *read;
    json_t *objects = trial_objects(trial, OBJECTS_DERIVED | OBJECTS_GIVEN);
    const char *key;
    EACH_FIELD (key, read, all) {
        const char *api_version = text_at(read, "apiVersion"), *name = text_at(read, "name");
        const char *namespace = text_at(read, "namespace");
        json_t *resource =
            api_find_resource(trial->api, api_version, "name", text_at(read, "plural"));
        const char *kind = text_at(resource, "kind");
        if (*kind && !find_matching(objects, (Identity){api_version, kind,
                                                        *namespace ? namespace : NULL, name}))
            json_array_append_new(reads, json_pack("{sssssbssssss}", "apiVersion", api_version,
                                                   "kind", kind, "namespaced",
                                                   json_is_true(dig(resource, "namespaced")),
                                                   "namespace", namespace, "name", name, "selector",
                                                   text_at(read, "selector")));
        json_decref(resource);
    }
    json_decref(objects);
    json_decref(all);
    return reads;
}

void trial_hide_only(Trial *trial, const json_t *namespaces)
{
    Buffer selector = {0};
    const json_t *namespace;
    /* This first term holds for every object, so that the selector is never empty. */
    buffer_add_text(&selector, "metadata.namespace%21%3D-");
    EACH_ITEM (namespace, namespaces)
        if (!same_text(json_string_value(namespace), trial->namespace))
            buffer_printf(&selector, ",metadata.namespace%%21%%3D%s", json_string_value(namespace));
    free(trial->field_selector);
    trial->field_selector = buffer_take(&selector);
}

/* With no name it is the path of the object's collection. */
static char *path_to(Api *api, const json_t *object, const char *name)
{
    json_t *resource =
        api_find_resource(api, text_at(object, "apiVersion"), "kind", text_at(object, "kind"));
    Route route = {0};
    snprintf(route.api_version, sizeof route.api_version, "%s", text_at(object, "apiVersion"));
    snprintf(route.plural, sizeof route.plural, "%s", text_at(resource, "name"));
    snprintf(route.namespace, sizeof route.namespace, "%s", text_at(object, "metadata.namespace"));
    json_decref(resource);
    return route_path(&route, name);
}

/* It takes over `body`. */
static bool send_once(Api *api, const char *method, const char *path, json_t *body)
{
    json_t *answer = body ? api_call(api, method, path, body, &(Failure){0}) : NULL;
    bool ok = answer != NULL;
    json_decref(answer);
    json_decref(body);
    return ok;
}

bool sandbox_share(Sandbox *sandbox, const json_t *object)
{
    Api *api = sandbox->servers.api;
    char *collection = path_to(api, object, NULL);
    char *path = path_to(api, object, text_at(object, "metadata.name"));
    char *status_path = xprintf("%s/status", path);
    json_t *body = json_copy((json_t *)object);
    json_object_set_new(body, "metadata",
                        json_pack("{sO*sO*sO*}", "name", dig(object, "metadata.name"), "labels",
                                  dig(object, "metadata.labels"), "annotations",
                                  dig(object, "metadata.annotations")));
    bool is_new = send_once(api, "POST", collection, json_incref(body));
    if (is_new)
        send_once(api, "PATCH", status_path, json_pack("{sO}", "status", dig(object, "status")));
    else
        send_once(api, "PATCH", path, json_incref(body));
    json_decref(body);
    free(status_path);
    free(path);
    free(collection);
    return is_new;
}

void sandbox_remove(Sandbox *sandbox, const json_t *object)
{
    Api *api = sandbox->servers.api;
    char *path = path_to(api, object, text_at(object, "metadata.name"));
    send_once(api, "PATCH", path, json_pack("{s{sn}}", "metadata", "finalizers"));
    send_once(api, "DELETE", path, json_pack("{ss}", "propagationPolicy", "Background"));
    free(path);
}

json_t *sandbox_server_version(Sandbox *sandbox)
{
    json_t *answer = api_call(sandbox->servers.api, "GET", "/version", NULL, &(Failure){0});
    json_t *version = json_incref(dig(answer, "gitVersion"));
    json_decref(answer);
    return version;
}
