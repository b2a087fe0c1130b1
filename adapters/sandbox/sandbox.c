/* Opens and closes a sandbox. */
#include "sandbox/internal.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CRD_SECONDS = 60, POLL_MICROSECONDS = 30000, TRIALS_PER_PROCESSOR = 8, MAX_TRIALS = 24 };

/* Unless the operator's own webhook converts them, all versions are served as they are. */
static bool create_crd(const Sandbox *sandbox, const json_t *crd, Failure *failure)
{
    const char *name = text_at(crd, "metadata.name");
    if (!same_text(text_at(crd, "apiVersion"), "apiextensions.k8s.io/v1"))
        return failed(failure, "the CRD %s is an %s, which no current API server takes", name,
                      text_at(crd, "apiVersion"));
    json_t *spec = json_copy(dig(crd, "spec"));
    json_object_del(spec, "conversion");
    json_object_set_new(spec, "conversion", conversion_of(sandbox, name));
    json_t *body =
        json_pack("{sOsOs{sssO*sO*}so*}", "apiVersion", dig(crd, "apiVersion"), "kind",
                  dig(crd, "kind"), "metadata", "name", name, "labels", dig(crd, "metadata.labels"),
                  "annotations", dig(crd, "metadata.annotations"), "spec", spec);
    json_t *stored = api_call(sandbox->servers.api, "POST", CRDS_PATH, body, failure);
    bool ok = stored || failed(failure, "the CRD %s was refused: %s", name, failure->message);
    json_decref(stored);
    json_decref(body);
    return ok;
}

static bool is_version_served(Api *api, const json_t *crd, const json_t *version)
{
    char *api_version = xprintf("%s/%s", text_at(crd, "spec.group"), text_at(version, "name"));
    json_t *resource =
        api_find_resource(api, api_version, "name", text_at(crd, "spec.names.plural"));
    bool is_served = resource != NULL;
    json_decref(resource);
    free(api_version);
    return is_served;
}

/* Clients that ask for all groups at once are answered from a list that is updated apart. */
static bool is_in_aggregated_discovery(Api *api, const json_t *crd)
{
    const char *accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
                         "application/json";
    ApiResponse response = api_send(api, &(ApiRequest){"GET", "/apis", accept});
    bool is_aggregated = strstr(response.content_type, "apidiscovery") != NULL;
    char *name =
        xprintf("\"%s\"", text_at(crd, is_aggregated ? "spec.names.plural" : "spec.group"));
    bool is_listed = response.body.bytes && strstr(response.body.bytes, name);
    free(name);
    buffer_free(&response.body);
    return is_listed;
}

static bool is_served(Api *api, const json_t *crd)
{
    const json_t *version;
    EACH_ITEM (version, dig(crd, "spec.versions"))
        if (json_is_true(dig(version, "served")) &&
            !(is_version_served(api, crd, version) && is_in_aggregated_discovery(api, crd)))
            return false;
    return true;
}

static bool install_crds(const Sandbox *sandbox, Failure *failure)
{
    const json_t *crds = sandbox->options.crds, *crd;
    EACH_ITEM (crd, crds)
        if (!create_crd(sandbox, crd, failure))
            return false;
    double end = seconds_now() + CRD_SECONDS;
    EACH_ITEM (crd, crds) {
        while (!is_served(sandbox->servers.api, crd)) {
            if (*sandbox_stop_flag() || seconds_now() > end)
                return failed(failure, "the CRD %s was not established",
                              text_at(crd, "metadata.name"));
            usleep(POLL_MICROSECONDS);
        }
    }
    return true;
}

json_t *crds_among(const json_t *objects)
{
    json_t *by_name = json_object(), *crds = json_array(), *object;
    const char *name;
    EACH_ITEM (object, objects)
        if (same_text(text_at(object, "kind"), "CustomResourceDefinition"))
            json_object_set(by_name, text_at(object, "metadata.name"), object);
    json_object_foreach (by_name, name, object)
        json_array_append(crds, object);
    json_decref(by_name);
    return crds;
}

/* Each watch of each trial takes a few files, which soon passes the usual soft limit. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

Sandbox *sandbox_open(const SandboxOptions *options, Failure *failure)
{
    defer_signals();
    allow_many_files();
    Sandbox *sandbox = xcalloc(1, sizeof *sandbox);
    *sandbox = (Sandbox){*options, .namespaces = json_object(), .vain_signs = json_object(),
                         .contested = json_object()};
    sandbox->options.crds = crds_among(options->crds);
    pthread_mutex_init(&sandbox->lock, NULL);
    pthread_cond_init(&sandbox->trial_closed, NULL);
    if (servers_find(&sandbox->servers, failure) &&
        isolation_prepare(&sandbox->isolation, &sandbox->options, &sandbox->folder, failure) &&
        private_folder_make(&sandbox->folder, failure) &&
        servers_start(&sandbox->servers, &sandbox->folder, options->pod, failure) &&
        (!options->pod || install_roles(sandbox->servers.api, options->pod, failure)) &&
        install_crds(sandbox, failure) && webhooks_start(&sandbox->webhooks, sandbox, failure))
        return sandbox;
    sandbox_close(sandbox);
    return NULL;
}

void sandbox_close(Sandbox *sandbox)
{
    if (!sandbox)
        return;
    webhooks_stop(sandbox->webhooks);
    servers_stop(&sandbox->servers);
    private_folder_remove(&sandbox->folder);
    isolation_free(&sandbox->isolation);
    json_decref((json_t *)sandbox->options.crds);
    json_decref(sandbox->namespaces);
    json_decref(sandbox->vain_signs);
    json_decref(sandbox->contested);
    pthread_cond_destroy(&sandbox->trial_closed);
    pthread_mutex_destroy(&sandbox->lock);
    free(sandbox);
    deliver_signals();
}

bool sandbox_has_kind(const Sandbox *sandbox, const json_t *object)
{
    json_t *resource = api_find_resource(sandbox->servers.api, text_at(object, "apiVersion"),
                                         "kind", text_at(object, "kind"));
    bool is_served = resource != NULL;
    json_decref(resource);
    return is_served;
}

/* A trial spends most of its time making sure that nothing more happens. */
size_t sandbox_capacity(const Sandbox *sandbox)
{
    cpu_set_t processors;
    if (sandbox->options.no_isolation || sched_getaffinity(0, sizeof processors, &processors) != 0)
        return 1;
    size_t capacity = (size_t)CPU_COUNT(&processors) * TRIALS_PER_PROCESSOR;
    return capacity < MAX_TRIALS ? capacity : MAX_TRIALS;
}
