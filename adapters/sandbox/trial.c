/* A trial's namespace, its operator process, and the objects that the caller puts there. */
#include "sandbox/internal.h"

#include <unistd.h>

/* ---- The namespace ---- */

static bool is_namespace_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
    return length > 0 && length <= 63 && !name[length];
}

/* Takes the name, or makes one up, and tells whether it is new to this sandbox. */
static bool reserve_namespace(Trial *trial, const char *name)
{
    Sandbox *sandbox = trial->sandbox;
    pthread_mutex_lock(&sandbox->lock);
    trial->namespace =
        name ? xstrdup(name) : xprintf("sandbox-%05zu", json_object_size(sandbox->namespaces));
    while (json_is_true(json_object_get(sandbox->namespaces, trial->namespace)))
        pthread_cond_wait(&sandbox->trial_closed, &sandbox->lock);
    bool is_new = !json_object_get(sandbox->namespaces, trial->namespace);
    json_object_set_new(sandbox->namespaces, trial->namespace, json_true());
    pthread_mutex_unlock(&sandbox->lock);
    return is_new;
}

static void release_namespace(Trial *trial)
{
    Sandbox *sandbox = trial->sandbox;
    pthread_mutex_lock(&sandbox->lock);
    json_object_set_new(sandbox->namespaces, trial->namespace, json_false());
    pthread_cond_broadcast(&sandbox->trial_closed);
    pthread_mutex_unlock(&sandbox->lock);
}

static bool create_namespace(const Trial *trial, Failure *failure)
{
    json_t *body = json_pack("{s{ss}}", "metadata", "name", trial->namespace);
    json_t *stored = api_call(trial->api, "POST", "/api/v1/namespaces", body, failure);
    bool exists = stored || strstr(failure->message, "already exists");
    json_decref(stored);
    json_decref(body);
    return exists;
}

Trial *trial_open(Sandbox *sandbox, const char *namespace, Failure *failure)
{
    if (namespace && !is_namespace_name(namespace)) {
        failed(failure, "\"%s\" is not the name of a namespace", namespace);
        return NULL;
    }
    Trial *trial = xcalloc(1, sizeof *trial);
    *trial = (Trial){sandbox, sandbox->servers.api, .is_named_by_caller = namespace != NULL,
                     .journal = journal_new(sandbox->options.crds)};
    if (!reserve_namespace(trial, namespace) || create_namespace(trial, failure))
        return trial;
    servers_check(&sandbox->servers, failure);
    trial_close(trial);
    return NULL;
}

const char *trial_namespace(const Trial *trial)
{
    return trial->namespace;
}

/* ---- The operator ---- */

void trial_stop_operator(Trial *trial)
{
    process_kill(&trial->process);
    api_proxy_stop(trial->proxy);
    relay_stop(trial->relay);
    trial->proxy = NULL;
    trial->relay = NULL;
    journal_forget_operator(trial->journal);
}

bool trial_start_operator(Trial *trial, Failure *failure)
{
    trial_stop_operator(trial);
    IsolatedOperator started;
    if (!isolation_start(&trial->sandbox->isolation, trial->namespace, trial->is_named_by_caller,
                         &started, failure))
        return false;
    trial->process = started.process;
    trial->relay = started.relay;
    Api *operators_api = trial->sandbox->servers.operators_api;
    trial->proxy = api_proxy_start(started.listener, started.url_prefix, trial,
                                   operators_api ? operators_api : trial->api, failure);
    free(started.url_prefix);
    return trial->proxy != NULL;
}

double trial_startup_cost(Trial *trial)
{
    return trial->startup_cost;
}

bool trial_was_asked_for(Trial *trial, const char *resource)
{
    return journal_was_asked_for(trial->journal, resource);
}

/* ---- Deleting ---- */

typedef bool (*EntryTest)(const json_t *entry);

static bool is_given(const json_t *entry)
{
    return json_integer_value(dig(entry, "origin")) == OBJECTS_GIVEN;
}

/* Another trial may be using what the operator made for the whole cluster. */
static bool is_ours_alone(const json_t *entry)
{
    return is_given(entry) || dig(entry, "object.metadata.namespace");
}

/* Of what a trial leaves, only node ports and cluster-wide names could clash with a later one. */
static bool is_in_the_way(const json_t *entry)
{
    const char *type = text_at(entry, "object.spec.type");
    return same_text(type, "NodePort") || same_text(type, "LoadBalancer") ||
           (is_given(entry) && !dig(entry, "object.metadata.namespace"));
}

bool delete_entry(const Trial *trial, const json_t *entry)
{
    json_t *at_once = json_pack("{ss}", "propagationPolicy", "Background");
    json_t *answer = send_write(trial->api, trial->journal, WRITER_STAND_IN, "DELETE",
                                text_at(entry, "path"), at_once, &(Failure){0});
    bool ok = answer != NULL;
    json_decref(answer);
    json_decref(at_once);
    return ok;
}

static void delete_objects(Trial *trial, EntryTest test, bool skips_finalizers)
{
    json_t *entries = journal_objects(trial->journal), *entry;
    json_t *no_finalizers = json_pack("{s{sn}}", "metadata", "finalizers");
    EACH_ITEM (entry, entries) {
        if (!test(entry))
            continue;
        if (skips_finalizers && dig(entry, "object.metadata.finalizers"))
            json_decref(send_write(trial->api, trial->journal, WRITER_STAND_IN, "PATCH",
                                   text_at(entry, "path"), no_finalizers, &(Failure){0}));
        delete_entry(trial, entry);
    }
    json_decref(no_finalizers);
    json_decref(entries);
}

bool trial_reset(Trial *trial)
{
    journal_reset(trial->journal);
    delete_objects(trial, is_given, false);
    TrialOutcome outcome = trial_wait(trial, PATIENCE_BRIEF, NULL);
    bool is_reusable = is_at_rest(outcome.state);
    trial_outcome_free(&outcome);
    delete_objects(trial, is_ours_alone, true);
    journal_reset(trial->journal);
    return is_reusable;
}

void trial_close(Trial *trial)
{
    if (!trial)
        return;
    trial_stop_operator(trial);
    delete_objects(trial, trial->is_named_by_caller ? is_ours_alone : is_in_the_way, true);
    release_namespace(trial);
    journal_free(trial->journal);
    free(trial->field_selector);
    free(trial->namespace);
    free(trial);
}

/* ---- The caller's objects ---- */

static bool find_route(const Trial *trial, const json_t *object, Route *route, Failure *failure)
{
    const char *api_version = text_at(object, "apiVersion"), *kind = text_at(object, "kind");
    json_t *resource = api_find_resource(trial->api, api_version, "kind", kind);
    *route = (Route){0};
    if (!resource)
        return failed(failure, "the sandbox has no kind %s in %s: is its CRD among those given?",
                      kind, api_version);
    snprintf(route->api_version, sizeof route->api_version, "%s", api_version);
    snprintf(route->plural, sizeof route->plural, "%s", text_at(resource, "name"));
    if (json_is_true(dig(resource, "namespaced")))
        snprintf(route->namespace, sizeof route->namespace, "%s", trial->namespace);
    json_decref(resource);
    return true;
}

bool trial_is_cluster_scoped(const Trial *trial, const json_t *object)
{
    Route route;
    Failure ignored;
    return find_route(trial, object, &route, &ignored) && !*route.namespace;
}

/* With no `subresource` it is a request to the collection. */
static json_t *write_object(Trial *trial, const json_t *object, const char *subresource,
                            const json_t *body, Failure *failure)
{
    Route route;
    if (!find_route(trial, object, &route, failure))
        return NULL;
    char *base = route_path(&route, subresource ? text_at(object, "metadata.name") : NULL);
    char *path = xprintf("%s%s", base, subresource ? subresource : "");
    write_log_clear(journal_write_log(trial->journal));
    json_t *stored = send_write(trial->api, trial->journal, WRITER_CALLER,
                                subresource ? "PATCH" : "POST", path, body, failure);
    json_t *copy = json_deep_copy(stored);
    json_decref(stored);
    free(path);
    free(base);
    return copy;
}

json_t *trial_create(Trial *trial, const json_t *object, Failure *failure)
{
    static const char *const set_by_server[] = {
        "namespace",     "uid",        "resourceVersion",   "creationTimestamp",
        "managedFields", "generation", "deletionTimestamp", "deletionGracePeriodSeconds"};
    json_t *body = json_deep_copy(object);
    for (size_t i = 0; i < COUNT_OF(set_by_server); i++)
        json_object_del(dig(body, "metadata"), set_by_server[i]);
    json_t *stored = write_object(trial, object, NULL, body, failure);
    json_decref(body);
    return stored;
}

/* Whether `stored` has a key that `own` lacks, at any depth. */
static bool has_more_keys(const json_t *stored, const json_t *own)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)stored, key, value)
        if (!json_object_get(own, key) || has_more_keys(value, json_object_get(own, key)))
            return true;
    return false;
}

json_t *merge_patch_between(const json_t *from, const json_t *to, const json_t *stored)
{
    json_t *patch = json_object(), *value;
    const char *key;
    json_object_foreach ((json_t *)from, key, value) {
        const json_t *wanted = json_object_get(to, key), *there = json_object_get(stored, key);
        bool is_merged = json_is_object(value) &&
                         (wanted ? json_is_object(wanted) : has_more_keys(there, value));
        if (is_merged && !json_equal(value, wanted))
            json_object_set_new(patch, key, merge_patch_between(value, wanted, there));
        else if (!wanted)
            json_object_set_new(patch, key, json_null());
    }
    json_object_foreach ((json_t *)to, key, value)
        if (!json_object_get(patch, key) && !json_equal(value, json_object_get(from, key)))
            json_object_set_new(patch, key, json_deep_copy(value));
    return patch;
}

json_t *trial_patch(Trial *trial, const json_t *object, const json_t *patch, Failure *failure)
{
    return write_object(trial, object, "", patch, failure);
}

json_t *trial_patch_status(Trial *trial, const json_t *object, const json_t *patch,
                           Failure *failure)
{
    return write_object(trial, object, "/status", patch, failure);
}

json_t *trial_objects(Trial *trial, unsigned origins)
{
    json_t *entries = journal_objects(trial->journal), *objects = json_array(), *entry;
    EACH_ITEM (entry, entries) {
        unsigned origin = (unsigned)json_integer_value(dig(entry, "origin"));
        if ((origin ? origin : OBJECTS_OF_STAND_INS) & origins)
            json_array_append_new(objects, json_deep_copy(dig(entry, "object")));
    }
    EACH_ITEM (entry, objects)
        remove_what_stand_ins_added(entry);
    json_decref(entries);
    return objects;
}
