/* Reads kubeconfig files, checks the types of their fields, and merges them. */
#include "cluster/kubeconfig.h"

#include "cluster/encoding.h"
#include "manifest/document.h"

#include <errno.h>
#include <unistd.h>

/* ---- Types of fields ---- */

/* A string that holds a NUL is rejected, because C would silently cut it short. */
static bool is_text(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool is_flag(const json_t *value)
{
    return json_is_boolean(value);
}

static bool is_map(const json_t *value)
{
    return json_is_object(value);
}

static bool is_list_of(const json_t *list, bool (*fits)(const json_t *))
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!fits(json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

static bool is_text_list(const json_t *value)
{
    return is_list_of(value, is_text);
}

static bool is_variable(const json_t *variable)
{
    const json_t *value = dig(variable, "value");
    return *text_at(variable, "name") && (!value || is_text(value));
}

static bool is_variable_list(const json_t *value)
{
    return is_list_of(value, is_variable);
}

static bool is_map_of_text_lists(const json_t *map)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value)
        if (!is_text_list(value))
            return false;
    return json_is_object(map);
}

typedef struct {
    bool (*fits)(const json_t *value);
    const char *wanted;
    const char *fields[24];
} FieldType;

/*
 * Each field is named by its path within an entry of "clusters", "users" or "contexts". Fields that
 * are not listed here are ignored.
 */
static const FieldType field_types[] = {
    {is_map, "a map", {"cluster", "context", "user", "user.exec", "user.auth-provider"}},
    {is_text,
     "text",
     {"name", "context.cluster", "context.user", "context.namespace", "cluster.server",
      "cluster.tls-server-name", "cluster.proxy-url", "cluster.certificate-authority",
      "cluster.certificate-authority-data"}},
    {is_text,
     "text",
     {"user.token", "user.tokenFile", "user.username", "user.password", "user.client-certificate",
      "user.client-certificate-data", "user.client-key", "user.client-key-data", "user.as",
      "user.as-uid", "user.exec.command", "user.exec.apiVersion", "user.exec.installHint",
      "user.exec.interactiveMode"}},
    {is_flag,
     "true or false",
     {"cluster.insecure-skip-tls-verify", "cluster.disable-compression",
      "user.exec.provideClusterInfo"}},
    {is_text_list, "a list of texts", {"user.as-groups", "user.exec.args"}},
    {is_map_of_text_lists, "a map of lists of texts", {"user.as-user-extra"}},
    {is_variable_list, "a list of names with text values", {"user.exec.env"}},
};

static bool check_types(const json_t *entry, Failure *failure)
{
    if (!json_is_object(entry))
        return failed(failure, "it must be a map");
    for (const FieldType *type = field_types; type < field_types + COUNT_OF(field_types); type++) {
        for (const char *const *field = type->fields; *field; field++) {
            const json_t *value = dig(entry, *field);
            if (value && !type->fits(value))
                return failed(failure, "%s must be %s", *field, type->wanted);
        }
    }
    return true;
}

/* ---- Merging ---- */

/* A relative path starts at the folder of the file that names it. */
static void anchor_path(json_t *map, const char *key, const char *file)
{
    const char *path = text_at(map, key);
    const char *last_slash = strrchr(file, '/');
    if (!*path || *path == '/' || !last_slash)
        return;
    char *anchored = xprintf("%.*s/%s", (int)(last_slash - file), file, path);
    json_object_set_new(map, key, json_string_nocheck(anchored));
    free(anchored);
}

static json_t *anchored_copy(const json_t *settings, const char *file)
{
    static const char *const keys[] = {"certificate-authority", "client-certificate", "client-key",
                                       "tokenFile"};
    json_t *copy = settings ? json_deep_copy(settings) : json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        anchor_path(copy, keys[i], file);
    if (strchr(text_at(copy, "exec.command"), '/')) /* A bare command is found on PATH. */
        anchor_path(dig(copy, "exec"), "command", file);
    return copy;
}

typedef struct {
    const char *list;
    const char *settings; /* The key, beside "name", in each of its entries. */
} Section;

static bool index_by_name(json_t *named, const Section *section, const json_t *entries,
                          const char *file, Failure *failure)
{
    if (!json_is_array(entries))
        return failed(failure, "%s must be a list", section->list);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = text_at(entry, "name");
        if (!check_types(entry, failure))
            return failed(failure, "%s[%zu]: %s", section->list, i, failure->message);
        if (json_object_get(named, name))
            return failed(failure, "two %s are named \"%s\"", section->list, name);
        json_object_set_new(named, name, anchored_copy(dig(entry, section->settings), file));
    }
    return true;
}

static bool merge_section(json_t *config, const Section *section, const json_t *document,
                          const char *file, Failure *failure)
{
    const json_t *entries = dig(document, section->list);
    if (!entries)
        return true;
    json_t *named = json_object();
    bool ok = index_by_name(named, section, entries, file, failure);
    /* If two files have an entry of the same name, the first is used and the second ignored. */
    json_object_update(named, dig(config, section->list));
    if (json_object_size(named))
        json_object_set(config, section->list, named);
    json_decref(named);
    return ok;
}

static bool is_absent_or(const json_t *document, const char *key, const char *expected)
{
    return !dig(document, key) || same_text(json_string_value(dig(document, key)), "") ||
           same_text(text_at(document, key), expected);
}

static bool merge_document(json_t *config, const char *file, const json_t *document,
                           Failure *failure)
{
    static const Section sections[] = {
        {"clusters", "cluster"}, {"users", "user"}, {"contexts", "context"}};
    if (!json_is_object(document) || !is_absent_or(document, "kind", "Config") ||
        !is_absent_or(document, "apiVersion", "v1"))
        return failed(failure, "not a kubeconfig, which is a map of apiVersion v1 and kind Config");

    json_t *current = dig(document, "current-context");
    if (current && !is_text(current))
        return failed(failure, "current-context must be text");
    if (json_string_length(current) && !dig(config, "current-context"))
        json_object_set(config, "current-context", current);

    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!merge_section(config, &sections[i], document, file, failure))
            return false;
    return true;
}

bool kubeconfig_merge(json_t *config, const char *path, const json_t *document, Failure *failure)
{
    return json_is_null(document) || merge_document(config, path, document, failure) ||
           failed(failure, "%s: %s", path, failure->message);
}

/* ---- Files ---- */

static bool merge_file(json_t *config, const char *path, Failure *failure)
{
    json_t *document = document_load(path, LAST_KEY_WINS, failure);
    bool ok = document && kubeconfig_merge(config, path, document, failure);
    json_decref(document);
    return ok;
}

static bool merge_file_if_present(json_t *config, const char *path, Failure *failure)
{
    return (access(path, F_OK) != 0 && errno == ENOENT) || merge_file(config, path, failure);
}

static bool merge_file_list(json_t *config, const char *list, Failure *failure)
{
    char *paths = xstrdup(list);
    char *rest = paths;
    bool ok = true;
    while (ok && rest)
        ok = merge_file_if_present(config, strsep(&rest, ":"), failure);
    free(paths);
    return ok;
}

static bool merge_default_files(json_t *config, Failure *failure)
{
    const char *list = getenv("KUBECONFIG");
    const char *home = getenv("HOME");
    if (is_given(list))
        return merge_file_list(config, list, failure);
    if (!is_given(home))
        return true;
    char *path = xprintf("%s/.kube/config", home);
    bool ok = merge_file_if_present(config, path, failure);
    free(path);
    return ok;
}

json_t *kubeconfig_load(const char *path, Failure *failure)
{
    json_t *config = json_object();
    if (is_given(path) ? merge_file(config, path, failure) : merge_default_files(config, failure))
        return config;
    json_decref(config);
    return NULL;
}
