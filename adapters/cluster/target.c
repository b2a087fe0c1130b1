/* Builds API paths and queries, with every name checked and escaped. */
#include "cluster/target.h"

#include "cluster/encoding.h"

/* The server decodes a path before routing it, so escaping "/" or ".." would not make it safe. */
static bool add_segment(Buffer *url, const char *what, const char *name, Failure *failure)
{
    if (!is_given(name) || same_text(name, ".") || same_text(name, "..") || strpbrk(name, "/%"))
        return failed(failure, "the %s may not be empty, \".\" or \"..\", or hold \"/\" or \"%%\"",
                      what);
    buffer_add_text(url, "/");
    buffer_add_percent_encoded(url, name);
    return true;
}

bool url_add_group_version(Buffer *url, const char *api_version, Failure *failure)
{
    const char *slash = strchr(api_version, '/');
    buffer_add_text(url, slash ? "/apis" : "/api");
    if (!slash)
        return add_segment(url, "API version", api_version, failure);
    char *group = xstrndup(api_version, (size_t)(slash - api_version));
    bool ok = add_segment(url, "API group", group, failure) &&
              add_segment(url, "API version", slash + 1, failure);
    free(group);
    return ok;
}

static bool add_resource(Buffer *url, const Target *target, Failure *failure)
{
    if (!url_add_group_version(url, target->api_version, failure))
        return false;
    if (is_given(target->namespace)) {
        buffer_add_text(url, "/namespaces");
        if (!add_segment(url, "namespace", target->namespace, failure))
            return false;
    }
    return add_segment(url, "resource", target->plural, failure);
}

bool url_add_object(Buffer *url, const Target *target, Failure *failure)
{
    return add_resource(url, target, failure) && add_segment(url, "name", target->name, failure);
}

void url_add_parameter(Buffer *url, const char *name, const char *value)
{
    if (!is_given(value))
        return;
    buffer_printf(url, "%c%s=", strchr(url->bytes, '?') ? '&' : '?', name);
    buffer_add_percent_encoded(url, value);
}

void url_add_number(Buffer *url, const char *name, long value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%ld", value);
    url_add_parameter(url, name, digits);
}

static void add_name_selector(Buffer *url, const char *name)
{
    Buffer selector = {0};
    buffer_add_text(&selector, "metadata.name=");
    for (; *name; name++) {
        if (strchr("\\,=", *name))
            buffer_add_text(&selector, "\\");
        buffer_add(&selector, name, 1);
    }
    url_add_parameter(url, "fieldSelector", selector.bytes);
    buffer_free(&selector);
}

bool url_add_collection(Buffer *url, const Target *target, Failure *failure)
{
    if (!add_resource(url, target, failure))
        return false;
    if (is_given(target->name))
        add_name_selector(url, target->name);
    url_add_parameter(url, "labelSelector", target->label_selector);
    return true;
}

char *target_describe(const Target *target)
{
    Buffer text = {0};
    buffer_add_text(&text, target->plural);
    const char *slash = strchr(target->api_version, '/');
    if (slash)
        buffer_printf(&text, ".%.*s", (int)(slash - target->api_version), target->api_version);
    if (is_given(target->name))
        buffer_printf(&text, " \"%s\"", target->name);
    if (is_given(target->namespace))
        buffer_printf(&text, " in namespace \"%s\"", target->namespace);
    else if (!is_given(target->name))
        buffer_add_text(&text, " across the cluster");
    return buffer_take(&text);
}
