/* What the path of a request to the Kubernetes API refers to. */
#include "sandbox/route.h"

#include "sandbox/api.h"

#include <curl/curl.h>

#define COPY(member, ...) snprintf(member, sizeof(member), __VA_ARGS__)

enum { MAX_SEGMENTS = 8 };

/* Whether the query gives the parameter a value that means more than nothing. */
static bool has_parameter(const char *query, const char *name)
{
    for (const char *at = query; at; at = strchr(at + 1, '&')) {
        if (!starts_with(at + 1, name) || at[1 + strlen(name)] != '=')
            continue;
        const char *value = at + strlen(name) + 2;
        return *value && *value != '&' && *value != '0' && strncasecmp(value, "false", 5) != 0;
    }
    return false;
}

/* `segments` are the five that follow the API version. Those that the path lacks are "". */
static void read_segments(Route *route, const char *const *segments, const char *group)
{
    bool is_about_namespace =
        same_text(segments[2], "status") || same_text(segments[2], "finalize");
    if (same_text(segments[0], "namespaces") && *segments[2] && !is_about_namespace) {
        COPY(route->namespace, "%s", segments[1]);
        segments += 2;
    }
    COPY(route->plural, "%s", segments[0]);
    COPY(route->name, "%s", segments[1]);
    COPY(route->subresource, "%s", segments[2]);
    if (*route->plural)
        COPY(route->resource, "%s.%s", segments[0], group);
    route->is_discovery = !*route->plural;
}

/* The decoded value of the parameter that starts with `lead`, or "". Give it to curl_free(). */
static char *parameter(const char *query, const char *lead)
{
    const char *at = query ? strstr(query, lead) : NULL, *value = at ? at + strlen(lead) : "";
    char *encoded = xstrndup(value, strcspn(value, "&"));
    char *decoded = must(curl_easy_unescape(NULL, encoded, 0, NULL));
    free(encoded);
    return decoded;
}

static void read_selectors(Route *route, const char *query)
{
    char *labels = parameter(query, "labelSelector="), *fields = parameter(query, "fieldSelector=");
    COPY(route->label_selector, "%s", labels);
    const char *name = strstr(fields, "metadata.name=");
    if (name) {
        name += strcspn(name, "=");
        name += strspn(name, "=");
        COPY(route->selected_name, "%.*s", (int)strcspn(name, ","), name);
    }
    curl_free(fields);
    curl_free(labels);
}

Route route_parse(const char *path)
{
    const char *query = strchr(path, '?');
    Route route = {
        .is_watch = has_parameter(query, "watch"),
        .is_dry_run = has_parameter(query, "dryRun"),
        .has_selector =
            has_parameter(query, "labelSelector") || has_parameter(query, "fieldSelector"),
    };
    read_selectors(&route, query);
    char *copy = xstrndup(path, strcspn(path, "?"));
    const char *segments[MAX_SEGMENTS];
    char *rest = NULL;
    for (size_t i = 0; i < MAX_SEGMENTS; i++) {
        const char *segment = strtok_r(i ? NULL : copy, "/", &rest);
        segments[i] = segment ? segment : "";
    }
    if (same_text(segments[0], "api")) {
        COPY(route.api_version, "%s", segments[1]);
        read_segments(&route, segments + 2, "");
    } else if (same_text(segments[0], "apis")) {
        COPY(route.api_version, "%s/%s", segments[1], segments[2]);
        read_segments(&route, segments + 3, segments[1]);
    }
    route.is_discovery |= same_text(segments[0], "version");
    free(copy);
    return route;
}

char *route_path(const Route *route, const char *name)
{
    Buffer path = {0};
    char *prefix = api_prefix(route->api_version);
    buffer_add_text(&path, prefix);
    free(prefix);
    if (*route->namespace)
        buffer_printf(&path, "/namespaces/%s", route->namespace);
    buffer_printf(&path, "/%s", route->plural);
    if (name) {
        char *encoded = must(curl_easy_escape(NULL, name, 0));
        buffer_printf(&path, "/%s", encoded);
        curl_free(encoded);
    }
    return buffer_take(&path);
}
