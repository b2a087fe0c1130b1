/* Takes the plain variables from an operator's Deployment. */
#include "installed/environment.h"

#include "installed/internal.h"
#include "support/terminal.h"

json_t *environment_of(const json_t *deployment, Words given, bool *is_whole)
{
    const json_t *container = operators_container(deployment), *variable;
    json_t *variables = json_array(), *overrides = json_object();
    Buffer left_out = {0};
    size_t i;
    for (i = 0; i < given.count; i++)
        assign_variable(overrides, given.items[i]);
    json_t *known = json_copy(overrides);
    *is_whole = !dig(container, "envFrom");
    json_array_foreach (dig(container, "env"), i, variable) {
        const char *name = text_at(variable, "name");
        if (same_text(name, "KUBECONFIG") || same_text(name, "WATCH_NAMESPACE") || !*name ||
            json_object_get(overrides, name))
            continue;
        const json_t *source = dig(variable, "valueFrom");
        bool is_known = !source;
        json_t *value = expand_variables(text_at(variable, "value"), known, &is_known);
        *is_whole &= is_known || (source && !dig(source, "configMapKeyRef"));
        if (is_known) {
            json_object_set(known, name, value);
            json_array_append_new(variables, json_sprintf("%s=%s", name, json_string_value(value)));
        } else {
            buffer_printf(&left_out, "%s%s", left_out.length ? ", " : "", name);
        }
        json_decref(value);
    }
    if (dig(container, "envFrom"))
        buffer_printf(&left_out, "%sthose of envFrom", left_out.length ? ", " : "");
    if (left_out.length)
        complain("--env-from takes only plain values, and leaves out %s; --env can give them",
                 left_out.bytes);
    buffer_free(&left_out);
    json_decref(overrides);
    json_decref(known);
    return variables;
}
