/* Works out the variables of an operator's container as the kubelet would, but reads no Secret. */
#include "installed/internal.h"

#include "support/terminal.h"

json_t *expand_variables(const char *text, const json_t *variables, bool *is_known)
{
    Buffer result = {0};
    while (*text) {
        const char *end = starts_with(text, "$(") ? strchr(text, ')') : NULL;
        if (!end) {
            buffer_add(&result, text, 1);
            text += starts_with(text, "$$") ? 2 : 1;
            continue;
        }
        const json_t *value = json_object_getn(variables, text + 2, (size_t)(end - text) - 2);
        if (value)
            buffer_add_text(&result, json_string_value(value));
        else
            buffer_add(&result, text, (size_t)(end - text) + 1);
        if (!value && is_known)
            *is_known = false;
        text = end + 1;
    }
    json_t *expanded = json_string_nocheck(result.bytes ? result.bytes : "");
    buffer_free(&result);
    return expanded;
}

void assign_variable(json_t *variables, const char *assignment)
{
    const char *sign = assignment ? strchr(assignment, '=') : NULL;
    if (!sign)
        return;
    char *name = xstrndup(assignment, (size_t)(sign - assignment));
    json_object_set_new_nocheck(variables, name, json_string_nocheck(sign + 1));
    free(name);
}

/* ---- The downward API ---- */

/* `subscript` is "['key']" for one entry, and "" for a line for each. */
static json_t *text_of_map(const json_t *map, const char *subscript)
{
    size_t length = strlen(subscript), brackets = strlen("['']");
    if (length > brackets) {
        json_t *value = json_object_getn(map, subscript + brackets / 2, length - brackets);
        return json_is_string(value) ? json_incref(value) : json_string("");
    }
    Buffer lines = {0};
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        char *quoted = must(json_dumps(value, JSON_ENCODE_ANY));
        buffer_printf(&lines, "%s%s=%s", lines.length ? "\n" : "", key, quoted);
        free(quoted);
    }
    json_t *text = json_string(lines.bytes ? lines.bytes : "");
    buffer_free(&lines);
    return text;
}

json_t *downward_value(const json_t *deployment, const json_t *source)
{
    const char *const values[][2] = {{"metadata.namespace", POD_NAMESPACE},
                                     {"metadata.uid", "00000000-0000-4000-8000-000000000000"},
                                     {"spec.serviceAccountName", account_of(deployment)},
                                     {"spec.nodeName", "sandbox"},
                                     {"status.podIP", "127.0.0.1"},
                                     {"status.podIPs", "127.0.0.1"},
                                     {"status.hostIP", "127.0.0.1"},
                                     {"status.hostIPs", "127.0.0.1"}};
    const char *path = text_at(source, "fieldRef.fieldPath");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (same_text(path, values[i][0]))
            return json_string(values[i][1]);
    if (same_text(path, "metadata.name"))
        return json_sprintf("%s-sandbox", name_of(deployment).name);
    if (starts_with(path, "metadata.labels"))
        return text_of_map(dig(deployment, POD_LABELS), path + strlen("metadata.labels"));
    if (starts_with(path, "metadata.annotations"))
        return text_of_map(dig(deployment, "spec.template.metadata.annotations"),
                           path + strlen("metadata.annotations"));
    return NULL;
}

/* ---- The container's variables ---- */

typedef struct {
    const Installation *installation;
    json_t *variables;
    json_t *given;
    Buffer left_out;
    bool is_whole;
} Reader;

static const json_t *config_map_of(const Reader *reader, const json_t *reference)
{
    const Installation *installation = reader->installation;
    return installed_object(installation->objects, "ConfigMap",
                            name_of(installation->deployment).namespace,
                            text_at(reference, "name"));
}

static void leave_out(Reader *reader, const char *prefix, const char *name)
{
    buffer_printf(&reader->left_out, "%s%s%s", reader->left_out.length ? ", " : "", prefix, name);
}

static void add_all_of(Reader *reader, const json_t *source)
{
    const json_t *reference = dig(source, "configMapRef");
    const json_t *config_map = reference ? config_map_of(reader, reference) : NULL;
    const char *key;
    json_t *value;
    json_object_foreach (dig(config_map, "data"), key, value) {
        char *name = xprintf("%s%s", text_at(source, "prefix"), key);
        if (json_is_string(value) && !json_object_get(reader->given, name))
            json_object_set(reader->variables, name, value);
        free(name);
    }
    if (config_map || json_is_true(dig(reference, "optional")))
        return;
    reader->is_whole = false;
    leave_out(reader, reference ? "those of the ConfigMap " : "those of the Secret ",
              text_at(source, reference ? "configMapRef.name" : "secretRef.name"));
}

static void add_one(Reader *reader, const json_t *variable)
{
    const char *name = text_at(variable, "name");
    const json_t *source = dig(variable, "valueFrom");
    const json_t *reference = dig(source, "configMapKeyRef");
    if (!*name || json_object_get(reader->given, name))
        return;
    json_t *value = !source ? expand_variables(text_at(variable, "value"), reader->variables, NULL)
                    : !reference
                        ? downward_value(reader->installation->deployment, source)
                        : json_incref(json_object_get(dig(config_map_of(reader, reference), "data"),
                                                      text_at(reference, "key")));
    if (json_is_string(value)) {
        json_object_set(reader->variables, name, value);
    } else if (!json_is_true(dig(reference, "optional"))) {
        reader->is_whole &= !reference;
        leave_out(reader, "", name);
    }
    json_decref(value);
}

bool add_variables(json_t *variables, const Installation *installation, Words given)
{
    Reader reader = {installation, variables, json_object(), .is_whole = true};
    const json_t *container = operators_container(installation->deployment), *each;
    for (size_t i = 0; i < given.count; i++)
        assign_variable(reader.given, given.items[i]);
    assign_variable(reader.given, "WATCH_NAMESPACE=" POD_WATCHED_NAMESPACE);
    json_object_update(variables, reader.given);
    EACH_ITEM (each, dig(container, "envFrom"))
        add_all_of(&reader, each);
    EACH_ITEM (each, dig(container, "env"))
        add_one(&reader, each);
    if (reader.left_out.length)
        complain("warning: the operator runs without %s; --env can give them",
                 reader.left_out.bytes);
    buffer_free(&reader.left_out);
    json_decref(reader.given);
    return reader.is_whole;
}
