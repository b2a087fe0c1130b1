/* Works out the files that an operator's volumes hold. */
#include "installed/internal.h"

#include "cluster/encoding.h"

/* controller-runtime looks in the first place by default. OLM mounts a certificate in both. */
static const char *const USUAL_FILES[][2] = {
    {"/tmp/k8s-webhook-server/serving-certs/tls.crt", POD_CERTIFICATE},
    {"/tmp/k8s-webhook-server/serving-certs/tls.key", POD_KEY},
    {"/apiserver.local.config/certificates/apiserver.crt", POD_CERTIFICATE},
    {"/apiserver.local.config/certificates/apiserver.key", POD_KEY}};

static json_t *decoded_bytes(const char *base64)
{
    char *bytes = base64 ? base64_decoded(base64) : NULL;
    size_t digits = 0;
    for (const char *at = base64; bytes && *at; at++)
        digits += !strchr("=\r\n", *at);
    json_t *decoded = bytes ? json_stringn_nocheck(bytes, digits * 3 / 4) : NULL;
    free(bytes);
    return decoded;
}

/* It takes over `data`, and adds all its keys, or those that the volume's "items" choose. */
static void add_keys(json_t *files, json_t *data, const json_t *source)
{
    const json_t *item;
    if (!json_array_size(dig(source, "items")))
        json_object_update(files, data);
    EACH_ITEM (item, dig(source, "items"))
        json_object_set(files, text_at(item, "path"), json_object_get(data, text_at(item, "key")));
    json_decref(data);
}

static bool add_config_map(json_t *files, const Installation *installation, const json_t *source,
                           Failure *failure)
{
    const char *name = text_at(source, "name"), *key;
    if (same_text(name, "kube-root-ca.crt")) {
        add_keys(files, json_pack("{ss}", "ca.crt", POD_AUTHORITY), source);
        return true;
    }
    const json_t *config_map = installed_object(installation->objects, "ConfigMap",
                                                name_of(installation->deployment).namespace, name);
    json_t *data = json_object(), *value;
    json_object_update(data, dig(config_map, "data"));
    json_object_foreach (dig(config_map, "binaryData"), key, value)
        json_object_set_new(data, key, decoded_bytes(json_string_value(value)));
    add_keys(files, data, source);
    return config_map || json_is_true(dig(source, "optional")) ||
           failed(failure, "the operator mounts the ConfigMap %s, which is not there to be read",
                  name);
}

/* No Secret is read. The one that an operator mounts is nearly always its serving certificate. */
static bool add_source(json_t *files, const Installation *installation, const json_t *source,
                       Failure *failure)
{
    const json_t *item;
    if (dig(source, "secret"))
        add_keys(files,
                 json_pack("{ssssss}", "tls.crt", POD_CERTIFICATE, "tls.key", POD_KEY, "ca.crt",
                           POD_AUTHORITY),
                 dig(source, "secret"));
    if (dig(source, "serviceAccountToken"))
        json_object_set_new(files, text_at(source, "serviceAccountToken.path"),
                            json_string("sandbox"));
    EACH_ITEM (item, dig(source, "downwardAPI.items"))
        json_object_set_new(files, text_at(item, "path"),
                            downward_value(installation->deployment, item));
    EACH_ITEM (item, dig(source, "projected.sources"))
        if (!add_source(files, installation, item, failure))
            return false;
    return !dig(source, "configMap") ||
           add_config_map(files, installation, dig(source, "configMap"), failure);
}

/* With a subPath, the mount is one file of the volume, or one of its folders. */
static void add_mount(OperatorPod *pod, const json_t *mount, const json_t *files)
{
    const char *path = text_at(mount, "mountPath"), *part = text_at(mount, "subPath"), *name;
    size_t length = strlen(part);
    json_t *content;
    if (!json_object_get(files, part))
        json_array_append_new(pod->folders, json_string(path));
    json_object_foreach ((json_t *)files, name, content) {
        if (!json_is_string(content) || !starts_with(name, part) ||
            (length && name[length] && name[length] != '/'))
            continue;
        char *whole = xprintf("%s%s%s", path, length ? "" : "/", name + length);
        json_object_set(pod->files, whole, content);
        free(whole);
    }
}

bool add_volumes(OperatorPod *pod, const Installation *installation, Failure *failure)
{
    const json_t *deployment = installation->deployment, *mount, *volume;
    pod->folders = json_array();
    pod->files = json_object();
    for (size_t i = 0; i < COUNT_OF(USUAL_FILES); i++)
        json_object_set_new(pod->files, USUAL_FILES[i][0], json_string(USUAL_FILES[i][1]));
    bool ok = true;
    EACH_ITEM (mount, dig(operators_container(deployment), "volumeMounts")) {
        json_t *files = json_object();
        EACH_ITEM (volume, dig(deployment, POD_SPEC ".volumes"))
            if (same_text(text_at(volume, "name"), text_at(mount, "name")))
                ok = ok && add_source(files, installation, volume, failure);
        add_mount(pod, mount, files);
        json_decref(files);
    }
    return ok;
}
