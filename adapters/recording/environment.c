/* Takes the plain variables from an operator's Deployment. */
#include "recording/environment.h"

#include "support/terminal.h"

/* Kubebuilder calls the operator's container "manager", and may put a proxy before it. */
static const json_t *operators_container(const json_t *deployment)
{
    const json_t *found = NULL, *container;
    size_t i;
    json_array_foreach (json_at(deployment, "spec.template.spec.containers"), i, container) {
        const char *name = text_at(container, "name");
        if (equal(name, "manager") || !found || strstr(text_at(found, "name"), "proxy"))
            found = container;
        if (equal(name, "manager"))
            break;
    }
    return found;
}

/* The value of the last "NAME=VALUE" that has this name, or NULL. */
static const char *value_of(const char *name, const json_t *copied, Words given)
{
    const char *value = NULL;
    size_t count = json_array_size(copied);
    for (size_t i = 0; i < count + given.count; i++) {
        const char *each =
            i < count ? json_string_value(json_array_get(copied, i)) : given.items[i - count];
        if (has_prefix(each, name) && each[strlen(name)] == '=')
            value = each + strlen(name) + 1;
    }
    return value;
}

/*
 * As the kubelet does, replace $(NAME) with an earlier variable, and $$ with $. Returns NULL if
 * such a variable is not known. The caller frees the text.
 */
static char *expanded(const char *text, const json_t *copied, Words given)
{
    Buffer result = {0};
    bool is_known = true;
    while (*text && is_known) {
        const char *end = has_prefix(text, "$(") ? strchr(text, ')') : NULL;
        if (!end) {
            buffer_add(&result, text, 1);
            text += has_prefix(text, "$$") ? 2 : 1;
            continue;
        }
        char *name = xstrndup(text + 2, (size_t)(end - text) - 2);
        const char *value = value_of(name, copied, given);
        is_known = value;
        buffer_add_text(&result, value ? value : "");
        text = end + 1;
        free(name);
    }
    if (is_known)
        return buffer_take(&result);
    buffer_free(&result);
    return NULL;
}

json_t *environment_of(const json_t *deployment, Words given, bool *is_whole)
{
    const json_t *container = operators_container(deployment), *variable;
    json_t *variables = json_array();
    Buffer left_out = {0};
    size_t i;
    *is_whole = !json_at(container, "envFrom");
    json_array_foreach (json_at(container, "env"), i, variable) {
        const char *name = text_at(variable, "name");
        if (equal(name, "KUBECONFIG") || equal(name, "WATCH_NAMESPACE") || !*name ||
            value_of(name, NULL, given))
            continue;
        const json_t *source = json_at(variable, "valueFrom");
        char *value = source ? NULL : expanded(text_at(variable, "value"), variables, given);
        *is_whole &= value || (source && !json_at(source, "configMapKeyRef"));
        if (value)
            json_array_append_new(variables, json_sprintf("%s=%s", name, value));
        else
            buffer_printf(&left_out, "%s%s", left_out.length ? ", " : "", name);
        free(value);
    }
    if (json_at(container, "envFrom"))
        buffer_printf(&left_out, "%sthose of envFrom", left_out.length ? ", " : "");
    if (left_out.length)
        complain("--env-from takes only plain values, and leaves out %s; --env can give them",
                 left_out.bytes);
    buffer_free(&left_out);
    return variables;
}
