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

json_t *environment_of(const json_t *deployment, bool *is_whole)
{
    const json_t *container = operators_container(deployment), *variable;
    json_t *variables = json_array();
    Buffer left_out = {0};
    size_t i;
    *is_whole = !json_at(container, "envFrom");
    json_array_foreach (json_at(container, "env"), i, variable) {
        const char *name = text_at(variable, "name");
        if (equal(name, "KUBECONFIG") || equal(name, "WATCH_NAMESPACE") || !*name)
            continue;
        *is_whole &= !json_at(variable, "valueFrom.configMapKeyRef");
        if (json_at(variable, "valueFrom"))
            buffer_printf(&left_out, "%s%s", left_out.length ? ", " : "", name);
        else
            json_array_append_new(variables,
                                  json_sprintf("%s=%s", name, text_at(variable, "value")));
    }
    if (json_at(container, "envFrom"))
        buffer_printf(&left_out, "%sthose of envFrom", left_out.length ? ", " : "");
    if (left_out.length)
        complain("--env-from takes only plain values, and leaves out %s; --env can give them",
                 left_out.bytes);
    buffer_free(&left_out);
    return variables;
}
