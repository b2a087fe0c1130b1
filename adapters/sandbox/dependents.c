/* Creates, replaces and deletes the objects that a real cluster would add to those of a trial. */
#include "sandbox/dependents.h"

#include "recording/objects.h"
#include "sandbox/internal.h"

/* It holds what the object was made from, so that one which is out of date can be told. */
#define SOURCE_KEY "specdrift/made-from"

typedef struct {
    const char *kind;
    const char *api_version;
    const char *plural;
    const char *resource;
    bool follows_source; /* Otherwise it is made once, and then left alone. */
} DependentKind;

static const DependentKind KINDS[] = {
    {"Pod", "v1", "pods", "pods.", true},
    {"Endpoints", "v1", "endpoints", "endpoints.", true},
    {"EndpointSlice", "discovery.k8s.io/v1", "endpointslices", "endpointslices.discovery.k8s.io",
     true},
    {"PersistentVolumeClaim", "v1", "persistentvolumeclaims", "persistentvolumeclaims.", false},
    {"Secret", "v1", "secrets", "secrets.", false},
    {"ConfigMap", "v1", "configmaps", "configmaps.", false},
    {"ServiceAccount", "v1", "serviceaccounts", "serviceaccounts.", false},
};

typedef struct {
    Api *api;
    Journal *journal;
    const char *namespace;
    json_t *entries;
    json_t *wanted;
} DependentsPass;

bool needs_dependents(Journal *journal, const Route *route)
{
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (same_text(route->resource, KINDS[i].resource))
            return KINDS[i].follows_source || !journal_was_asked_for(journal, route->resource);
    return false;
}

static bool write_at(const DependentsPass *pass, const char *method, const char *path,
                     const json_t *body)
{
    json_t *answer =
        send_write(pass->api, pass->journal, WRITER_STAND_IN, method, path, body, &(Failure){0});
    bool ok = answer != NULL;
    json_decref(answer);
    return ok;
}

static json_t *as_text(const json_t *object)
{
    char *text = must(json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS));
    json_t *string = json_string(text);
    free(text);
    return string;
}

static void create(const DependentsPass *pass, const DependentKind *kind, const json_t *object)
{
    Route route = {0};
    snprintf(route.api_version, sizeof route.api_version, "%s", kind->api_version);
    snprintf(route.plural, sizeof route.plural, "%s", kind->plural);
    snprintf(route.namespace, sizeof route.namespace, "%s", pass->namespace);
    char *collection = route_path(&route, NULL);
    char *status_path = xprintf("%s/%s/status", collection, text_at(object, "metadata.name"));
    json_t *body = json_deep_copy(object);
    json_t *status = json_pack("{sO}", "status", dig(object, "status"));
    json_t *source =
        json_pack("{s{s{so}}}", "metadata", "annotations", SOURCE_KEY, as_text(object));
    if (kind->follows_source)
        json_object_update_recursive(body, source);
    if (write_at(pass, "POST", collection, body) && status)
        write_at(pass, "PATCH", status_path, status);
    json_decref(source);
    json_decref(status);
    json_decref(body);
    free(status_path);
    free(collection);
}

static bool is_out_of_date(const DependentsPass *pass, const json_t *object)
{
    const json_t *source = json_object_get(dig(object, "metadata.annotations"), SOURCE_KEY);
    const json_t *wanted = find_named(pass->wanted, identity_of(object));
    json_t *text = source && wanted ? as_text(wanted) : NULL;
    bool differs = source && !json_equal(source, text);
    json_decref(text);
    return differs;
}

static void make_kind(const DependentsPass *pass, const DependentKind *kind)
{
    json_t *there = json_array(), *each;
    EACH_ITEM (each, pass->entries) {
        json_t *object = dig(each, "object");
        if (!same_text(text_at(object, "kind"), kind->kind))
            continue;
        if (!json_integer_value(dig(each, "origin")) && is_out_of_date(pass, object))
            write_at(pass, "DELETE", text_at(each, "path"), NULL);
        else
            json_array_append(there, object);
    }
    EACH_ITEM (each, pass->wanted)
        if (same_text(text_at(each, "kind"), kind->kind) && !find_named(there, identity_of(each)))
            create(pass, kind, each);
    json_decref(there);
}

void make_dependents(Api *api, Journal *journal, const char *namespace)
{
    pthread_mutex_lock(journal_lock_of_dependents(journal));
    DependentsPass pass = {api, journal, namespace, journal_objects(journal)};
    pass.wanted = dependents_of(pass.entries);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (journal_was_asked_for(journal, KINDS[i].resource))
            make_kind(&pass, &KINDS[i]);
    json_decref(pass.wanted);
    json_decref(pass.entries);
    pthread_mutex_unlock(journal_lock_of_dependents(journal));
}
