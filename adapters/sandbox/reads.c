/* Tells what an operator looked for, and gives cluster-scoped objects to all trials. */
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
        json_t *resource =
            api_find_resource(trial->api, api_version, "name", text_at(read, "plural"));
        const char *kind = text_at(resource, "kind");
        bool is_namespaced = json_is_true(json_at(resource, "namespaced"));
        if (*kind && !find_named(objects, (Identity){.kind = kind, .name = name}) &&
            (!is_namespaced || equal(text_at(read, "namespace"), trial->namespace)))
            json_array_append_new(reads,
                                  json_pack("{sssssbssss}", "apiVersion", api_version, "kind", kind,
                                            "namespaced", is_namespaced, "name", name, "selector",
                                            text_at(read, "selector")));
        json_decref(resource);
    }
    json_decref(objects);
    json_decref(all);
    return reads;
}

bool sandbox_share(Sandbox *sandbox, const json_t *object)
{
    Api *api = sandbox->servers.api;
    json_t *resource =
        api_find_resource(api, text_at(object, "apiVersion"), "kind", text_at(object, "kind"));
    Route route = {0};
    snprintf(route.api_version, sizeof route.api_version, "%s", text_at(object, "apiVersion"));
    snprintf(route.plural, sizeof route.plural, "%s", text_at(resource, "name"));
    char *collection = route_path(&route, NULL);
    char *path = route_path(&route, text_at(object, "metadata.name"));
    char *status_path = xprintf("%s/status", path);
    json_t *body = json_copy((json_t *)object);
    json_object_set_new(body, "metadata",
                        json_pack("{sO*sO*sO*}", "name", json_at(object, "metadata.name"), "labels",
                                  json_at(object, "metadata.labels"), "annotations",
                                  json_at(object, "metadata.annotations")));
    json_t *stored = api_call(api, "POST", collection, body, &(Failure){0});
    json_t *status = json_pack("{sO}", "status", json_at(object, "status"));
    bool is_new = stored != NULL;
    if (is_new && status)
        json_decref(api_call(api, "PATCH", status_path, status, &(Failure){0}));
    json_t *owned[] = {status, stored, body, resource};
    for (size_t i = 0; i < LENGTH_OF(owned); i++)
        json_decref(owned[i]);
    free(status_path);
    free(path);
    free(collection);
    return is_new;
}

json_t *sandbox_server_version(Sandbox *sandbox)
{
    json_t *answer = api_call(sandbox->servers.api, "GET", "/version", NULL, &(Failure){0});
    json_t *version = json_incref(json_at(answer, "gitVersion"));
    json_decref(answer);
    return version;
}
