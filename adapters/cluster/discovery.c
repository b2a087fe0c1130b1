/*
 * Finds out which resources a server has. Aggregated discovery takes two requests; older servers
 * need one more for each group version.
 */
#include "cluster/client.h"
#include "cluster/request.h"
#include "cluster/target.h"

#include <ctype.h>

#define AGGREGATED(version)                                                                        \
    "application/json;g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"

/* A broken extension server is common, and must not hold up the rest for long. */
enum { GROUP_VERSION_ATTEMPTS = 2, MAX_GROUP_VERSIONS = 2000 };

typedef struct {
    const char *api_version;
    const char *kind;
    const char *plural;
    const char *singular;
    const json_t *short_names;
    bool namespaced;
} ServedResource;

static void add_served_resource(json_t *resources, const ServedResource *served)
{
    /*
     * Skip subresources, which legacy discovery names like "pods/log", and entries with no kind,
     * which aggregated discovery lists only as the parents of subresources.
     */
    if (!*served->kind || strchr(served->plural, '/'))
        return;
    char *singular = xstrdup(*served->singular ? served->singular : served->kind);
    for (char *c = singular; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    json_t *short_names =
        json_is_array(served->short_names) ? json_deep_copy(served->short_names) : json_array();
    json_array_append_new(resources, json_pack("{s:s, s:s, s:s, s:s, s:o, s:b}", "apiVersion",
                                               served->api_version, "kind", served->kind, "plural",
                                               served->plural, "singular", singular, "shortNames",
                                               short_names, "namespaced", served->namespaced));
    free(singular);
}

static void add_unavailable(json_t *resources, const char *api_version)
{
    json_array_append_new(resources,
                          json_pack("{s:s, s:b}", "apiVersion", api_version, "unavailable", true));
}

/* ---- Aggregated discovery, which lists versions in order of preference ---- */

static void add_aggregated_version(json_t *resources, const char *group, const json_t *version)
{
    char *api_version = xprintf("%s%s%s", group, *group ? "/" : "", text_at(version, "version"));
    bool is_stale = same_text(text_at(version, "freshness"), "Stale");
    if (is_stale)
        add_unavailable(resources, api_version);
    const json_t *entries = is_stale ? NULL : dig(version, "resources");
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        ServedResource served = {
            .api_version = api_version,
            .kind = text_at(entry, "responseKind.kind"),
            .plural = text_at(entry, "resource"),
            .singular = text_at(entry, "singularResource"),
            .short_names = dig(entry, "shortNames"),
            .namespaced = same_text(text_at(entry, "scope"), "Namespaced"),
        };
        add_served_resource(resources, &served);
    }
    free(api_version);
}

static void add_aggregated_groups(json_t *resources, const json_t *answer)
{
    json_t *group, *version;
    EACH_ITEM (group, dig(answer, "items"))
        EACH_ITEM (version, dig(group, "versions"))
            add_aggregated_version(resources, text_at(group, "metadata.name"), version);
}

/* ---- Legacy discovery ---- */

static void add_legacy_version(Client *client, json_t *resources, const char *api_version)
{
    Failure ignored;
    Buffer url = {0};
    json_t *answer = NULL;
    if (url_add_group_version(&url, api_version, &ignored)) {
        Request request = {
            .http.path = url.bytes, .verb = "get", .max_attempts = GROUP_VERSION_ATTEMPTS};
        request_object(client, &request, &answer, &ignored);
    }
    if (!answer)
        add_unavailable(resources, api_version);
    size_t index;
    json_t *entry;
    json_array_foreach (dig(answer, "resources"), index, entry) {
        ServedResource served = {
            .api_version = api_version,
            .kind = text_at(entry, "kind"),
            .plural = text_at(entry, "name"),
            .singular = text_at(entry, "singularName"),
            .short_names = dig(entry, "shortNames"),
            .namespaced = json_is_true(dig(entry, "namespaced")),
        };
        add_served_resource(resources, &served);
    }
    json_decref(answer);
    buffer_free(&url);
}

/* A repeated key keeps its first place, so an object serves as an ordered set. */
static void add_to_set(json_t *set, const json_t *name)
{
    if (json_string_length(name))
        json_object_set_new(set, json_string_value(name), json_true());
}

static json_t *legacy_group_versions(const json_t *answer)
{
    json_t *names = json_object();
    json_t *group, *version;
    EACH_ITEM (version, dig(answer, "versions"))
        add_to_set(names, version);
    EACH_ITEM (group, dig(answer, "groups")) {
        add_to_set(names, dig(group, "preferredVersion.groupVersion"));
        EACH_ITEM (version, dig(group, "versions"))
            add_to_set(names, dig(version, "groupVersion"));
    }
    return names;
}

static bool add_legacy_groups(Client *client, json_t *resources, const json_t *answer,
                              Failure *failure)
{
    json_t *names = legacy_group_versions(answer);
    bool ok = json_object_size(names) <= MAX_GROUP_VERSIONS ||
              failed(failure, "it is over the limit of %d group versions", MAX_GROUP_VERSIONS);
    const char *api_version;
    json_t *member;
    json_object_foreach (ok ? names : NULL, api_version, member)
        add_legacy_version(client, resources, api_version);
    json_decref(names);
    return ok && (!is_stopped(client->deadline.stop) || failed(failure, "interrupted"));
}

/* ---- Choosing by the server's answer ---- */

static bool add_groups(Client *client, json_t *resources, const json_t *answer, Failure *failure)
{
    const char *kind = text_at(answer, "kind");
    if (same_text(kind, "APIVersions") || same_text(kind, "APIGroupList"))
        return add_legacy_groups(client, resources, answer, failure);
    if (!same_text(kind, "APIGroupDiscoveryList"))
        return failed(failure, "the answer is not that of a Kubernetes API server");
    add_aggregated_groups(resources, answer);
    return true;
}

static Reply discover_under(Client *client, const char *root, json_t *resources, Failure *failure)
{
    Request request = {
        .http = {.path = root, .accept = AGGREGATED("v2") AGGREGATED("v2beta1") "application/json"},
        .verb = "get",
    };
    json_t *answer;
    Reply reply = request_object(client, &request, &answer, failure);
    if (reply == REPLY_OK && !add_groups(client, resources, answer, failure))
        reply = request_failed(&request, REPLY_FAILED, failure);
    json_decref(answer);
    return reply;
}

Reply client_discover(Client *client, json_t **resources, Failure *failure)
{
    *resources = json_array();
    Reply reply = discover_under(client, "/api", *resources, failure);
    if (reply == REPLY_OK)
        reply = discover_under(client, "/apis", *resources, failure);
    if (reply != REPLY_OK) {
        json_decref(*resources);
        *resources = NULL;
    }
    return reply;
}

json_t *client_server_version(Client *client)
{
    Request request = {.http = {.path = "/version"}, .verb = "get"};
    json_t *answer;
    request_object(client, &request, &answer, &(Failure){""});
    json_t *version = json_incref(dig(answer, "gitVersion"));
    json_decref(answer);
    return version;
}
