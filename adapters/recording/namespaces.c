/* Tells which other namespaces a resource or its operator's settings point to. */
#include "recording/recorder.h"

#include "recording/texts.h"
#include "secrets/by_name.h"

static void add_namespace(json_t *namespaces, const char *text, size_t length)
{
    json_t *name = json_stringn(text, length);
    if (length && strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == length &&
        !has_item(namespaces, name))
        json_array_append(namespaces, name);
    json_decref(name);
}

/* A reference is a map with a "namespace", or a text of the form NAMESPACE/NAME. */
static void add_namespaces_in(json_t *namespaces, const json_t *part, const char *own_key)
{
    const char *key, *text = json_string_value(part);
    json_t *child;
    json_object_foreach ((json_t *)part, key, child)
        add_namespaces_in(namespaces, child, key);
    EACH_ITEM (child, part)
        add_namespaces_in(namespaces, child, own_key);
    if (text && strcasestr(own_key, "namespace"))
        add_namespace(namespaces, text, strlen(text));
    else if (text && strchr(text, '/') && !strcasestr(own_key, "image") && !strchr(text, ':'))
        add_namespace(namespaces, text, strcspn(text, "/"));
}

json_t *namespaces_named_by(const json_t *resource)
{
    json_t *namespaces = json_array();
    add_namespaces_in(namespaces, dig(resource, "spec"), "");
    return namespaces;
}

/*
 * A setting may hold several, with commas between them. A secret is never taken for one, since the
 * cluster would see it in the path of a request.
 */
static void add_namespaces_of_setting(json_t *namespaces, const char *key, const char *value,
                                      bool must_be_sure)
{
    bool is_named_so = name_has_word(key, (const char *[]){"namespace", "namespaces", "ns", NULL});
    if ((must_be_sure && !is_named_so) || strcasestr(key, "image") ||
        (!is_named_so && is_secret_variable(span_of(key), span_of(value))))
        return;
    while (*value) {
        size_t length = strcspn(value, ",/");
        if (strspn(value, "0123456789") < length)
            add_namespace(namespaces, value, length);
        value += strcspn(value, ",");
        value += *value == ',';
    }
}

/* `word` is NAME=VALUE, or else the value of the flag `before`. */
static void add_namespaces_of_word(json_t *namespaces, const char *before, const char *word,
                                   bool must_be_sure)
{
    const char *equals = strchr(word, '=');
    char *key = equals ? xstrndup(word, (size_t)(equals - word)) : xstrdup(before);
    if (equals || (*before == '-' && *word != '-'))
        add_namespaces_of_setting(namespaces, key, equals ? equals + 1 : word, must_be_sure);
    free(key);
}

json_t *namespaces_in_settings(const SandboxOptions *options, bool must_be_sure)
{
    json_t *namespaces = json_array();
    for (const char *const *each = options->environment; each && *each; each++)
        add_namespaces_of_word(namespaces, "", *each, must_be_sure);
    for (const char *const *each = options->command; each[0] && each[1]; each++)
        add_namespaces_of_word(namespaces, each[0], each[1], must_be_sure);
    return namespaces;
}

const char *namespace_of_operator(const Recorder *recorder)
{
    const OperatorPod *pod = recorder->options.pod;
    return pod && *pod->namespace ? pod->namespace : name_of(recorder->deployment).namespace;
}

json_t *likely_namespaces(const Recorder *recorder, const json_t *resource, const json_t *derived)
{
    const char *known[] = {name_of(resource).namespace, namespace_of_operator(recorder),
                           name_of(recorder->deployment).namespace};
    json_t *namespaces = namespaces_named_by(resource), *each;
    json_t *of_settings = namespaces_in_settings(&recorder->options, false);
    EACH_ITEM (each, of_settings)
        add_namespace(namespaces, json_string_value(each), json_string_length(each));
    for (size_t i = 0; i < COUNT_OF(known); i++)
        add_namespace(namespaces, known[i], strlen(known[i]));
    EACH_ITEM (each, derived)
        add_namespace(namespaces, name_of(each).namespace, strlen(name_of(each).namespace));
    json_decref(of_settings);
    return namespaces;
}
