/* Gathers an operator's Deployment and the objects around it, from manifests or from a source. */
#include "installed/internal.h"

#include "manifest/manifest.h"
#include "support/terminal.h"

#include <unistd.h>

bool may_be_same_namespace(const char *a, const char *b)
{
    return !*a || !*b || same_text(a, b);
}

json_t *installed_object(const json_t *objects, const char *kind, const char *namespace,
                         const char *name)
{
    json_t *object, *found = NULL;
    EACH_ITEM (object, objects)
        if (same_text(name_of(object).kind, kind) && same_text(name_of(object).name, name) &&
            may_be_same_namespace(name_of(object).namespace, namespace))
            found = object;
    return found;
}

/* Kubebuilder calls it "manager", and may put a proxy before it. */
const json_t *operators_container(const json_t *deployment)
{
    const json_t *found = NULL, *container;
    EACH_ITEM (container, dig(deployment, POD_SPEC ".containers")) {
        if (same_text(text_at(container, "name"), "manager"))
            return container;
        if (!found || strstr(text_at(found, "name"), "proxy"))
            found = container;
    }
    return found;
}

bool has_labels(const json_t *labels, const json_t *selector)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)selector, key, value)
        if (!json_equal(value, json_object_get(labels, key)))
            return false;
    return json_object_size(selector) > 0;
}

const char *account_of(const json_t *deployment)
{
    const char *name = text_at(deployment, POD_SPEC ".serviceAccountName");
    const char *older_name = text_at(deployment, POD_SPEC ".serviceAccount");
    return *name ? name : *older_name ? older_name : "default";
}

void installation_free(Installation *installation)
{
    json_decref(installation->deployment);
    json_decref(installation->objects);
    free(installation->image);
}

/* ---- From manifests ---- */

/* Beside its manifests, an OLM bundle has folders of other things. */
static bool add_files(json_t *objects, const char *path, Failure *failure)
{
    char *marker = xprintf("%s/metadata/annotations.yaml", path);
    char *manifests = xprintf("%s/manifests", path);
    json_t *loaded = manifest_load(access(marker, F_OK) == 0 ? manifests : path, failure), *object;
    bool ok = loaded != NULL;
    json_array_extend(objects, loaded);
    EACH_ITEM (object, loaded)
        if (same_text(name_of(object).kind, "ClusterServiceVersion"))
            add_objects_of_bundle(objects, object);
    json_decref(loaded);
    free(manifests);
    free(marker);
    return ok;
}

static bool has_rule_for_crds(const json_t *objects, const json_t *deployment)
{
    json_t *rules = rules_of(objects, deployment);
    const json_t *rule, *object;
    bool has_rule = false;
    EACH_ITEM (object, objects)
        if (same_text(name_of(object).kind, "CustomResourceDefinition"))
            EACH_ITEM (rule, rules)
                has_rule |= has_item(dig(rule, "apiGroups"), dig(object, "spec.group"));
    json_decref(rules);
    return has_rule;
}

/* A chart may also install a database, or a webhook server that shares the operator's account. */
static int likelihood_of(const json_t *objects, const json_t *deployment)
{
    const char *name = name_of(deployment).name;
    bool is_named_so =
        (strstr(name, "operator") || strstr(name, "controller") || strstr(name, "manager")) &&
        !strstr(name, "webhook");
    return 2 * has_rule_for_crds(objects, deployment) + is_named_so;
}

static bool choose_deployment(Installation *installation, const char *path, Failure *failure)
{
    Buffer names = {0};
    json_t *object, *best = NULL;
    int highest = -1;
    EACH_ITEM (object, installation->objects) {
        Identity name = name_of(object);
        if (!same_text(name.kind, "Deployment") ||
            object != installed_object(installation->objects, name.kind, name.namespace, name.name))
            continue;
        int likelihood = likelihood_of(installation->objects, object);
        buffer_printf(&names, "%s%s", names.length ? ", " : "", name.name);
        if (likelihood >= highest) {
            best = likelihood > highest ? object : NULL;
            highest = likelihood;
        }
    }
    if (!names.length)
        failed(failure, "%s: it holds no Deployment and no ClusterServiceVersion", path);
    else if (!best)
        failed(failure, "%s: any of the Deployments %s may be the operator; leave the others out",
               path, names.bytes);
    buffer_free(&names);
    installation->deployment = json_incref(best);
    return best != NULL;
}

bool installation_of_files(Installation *installation, Words paths, Failure *failure)
{
    *installation = (Installation){.objects = json_array()};
    for (size_t i = 0; i < paths.count; i++)
        if (!add_files(installation->objects, paths.items[i], failure))
            return false;
    return choose_deployment(installation, paths.items[0], failure);
}

/* ---- From a cluster, or the files that were exported from one ---- */

static bool keep_parsed(const RawObject *object, void *objects, Failure *failure)
{
    return json_array_append_new(objects, raw_object_parse(object, false, failure)) == 0;
}

/* Appends the objects of a kind. A NULL namespace stands for all. */
static bool add_kind(json_t *objects, const LiveStore *source, Target target, Failure *failure)
{
    if (source->is_cluster)
        return cluster_resolve(&source->cluster, &target, failure) == KIND_SERVED &&
               client_list(source->cluster.client, &target,
                           &(ListHandler){keep_parsed, NULL, objects}, NULL, failure) == REPLY_OK;
    Matches stored = {0};
    store_select(source->cluster.inventory.store, (Identity){target.api_version, target.kind},
                 &stored);
    for (size_t i = 0; i < stored.count; i++)
        if (!target.namespace ||
            may_be_same_namespace(stored_name(stored.items[i]).namespace, target.namespace))
            json_array_append_new(objects, store_parse(stored.items[i], false, failure));
    free(stored.items);
    return true;
}

static void add_named(json_t *objects, const LiveStore *source, Identity name)
{
    if (*name.name && !installed_object(objects, name.kind, name.namespace, name.name))
        json_array_append_new(objects, live_get(source, name, &(Failure){""}));
}

/* A pod refers to ConfigMaps from several places, but always under one of these keys. */
static void add_config_maps(json_t *objects, const LiveStore *source, const char *namespace,
                            const json_t *part)
{
    const char *key;
    const json_t *inner;
    EACH_ITEM (inner, part)
        add_config_maps(objects, source, namespace, inner);
    json_object_foreach ((json_t *)part, key, inner) {
        if (same_text(key, "configMap") || same_text(key, "configMapRef") ||
            same_text(key, "configMapKeyRef"))
            add_named(objects, source,
                      (Identity){"v1", "ConfigMap", namespace, text_at(inner, "name")});
        add_config_maps(objects, source, namespace, inner);
    }
}

static void add_roles(Installation *installation, const LiveStore *source)
{
    json_t *bindings = json_array(), *binding;
    Failure failure;
    if (!add_kind(bindings, source, (Target){RBAC_VERSION, "ClusterRoleBinding"}, &failure) ||
        !add_kind(bindings, source, (Target){RBAC_VERSION, "RoleBinding"}, &failure)) {
        complain("warning: %s; so the operator has all rights in the sandbox", failure.message);
        json_array_clear(bindings);
    }
    EACH_ITEM (binding, bindings) {
        if (!binds_account(binding, installation->deployment))
            continue;
        const char *kind = text_at(binding, "roleRef.kind");
        const char *namespace = same_text(kind, "Role") ? name_of(binding).namespace : "";
        json_array_append(installation->objects, binding);
        add_named(installation->objects, source,
                  (Identity){RBAC_VERSION, kind, namespace, text_at(binding, "roleRef.name")});
    }
    json_decref(bindings);
}

static void add_webhooks(json_t *objects, const LiveStore *source, const char *namespace)
{
    const char *version = "admissionregistration.k8s.io/v1";
    Failure failure;
    if (!add_kind(objects, source, (Target){"v1", "Service", .namespace = namespace}, &failure) ||
        !add_kind(objects, source, (Target){version, "MutatingWebhookConfiguration"}, &failure) ||
        !add_kind(objects, source, (Target){version, "ValidatingWebhookConfiguration"}, &failure))
        complain("warning: %s; so the operator's webhooks may not be called", failure.message);
}

/* A tag may have moved since the pod started, and another release derives other objects. */
static char *running_image(const LiveStore *source, const json_t *deployment)
{
    const json_t *container = operators_container(deployment), *pod, *status;
    const char *image = text_at(container, "image"), *digest = NULL;
    json_t *pods = json_array();
    add_kind(pods, source, (Target){"v1", "Pod", .namespace = name_of(deployment).namespace},
             &(Failure){""});
    EACH_ITEM (pod, pods) {
        json_t *same = json_pack("{s{sO}}", "spec", "template", pod);
        if (has_labels(dig(pod, "metadata.labels"), dig(deployment, POD_LABELS)) &&
            same_text(text_at(operators_container(same), "image"), image))
            EACH_ITEM (status, dig(pod, "status.containerStatuses"))
                if (!digest && same_text(text_at(status, "name"), text_at(container, "name")))
                    digest = strstr(text_at(status, "imageID"), "@sha256:");
        json_decref(same);
    }
    char *pinned = digest && !strchr(image, '@') ? xprintf("%s%s", image, digest) : NULL;
    json_decref(pods);
    return pinned;
}

void installation_of_live(Installation *installation, const LiveStore *source, json_t *deployment)
{
    const char *namespace = name_of(deployment).namespace;
    *installation =
        (Installation){json_incref(deployment), json_array(), running_image(source, deployment)};
    add_config_maps(installation->objects, source, namespace, dig(deployment, POD_SPEC));
    add_roles(installation, source);
    add_webhooks(installation->objects, source, namespace);
}

json_t *installation_find_live(const Installation *installation, const LiveStore *source)
{
    Identity name = name_of(installation->deployment);
    name.api_version = "apps/v1";
    json_t *all = json_array(), *each, *found = NULL;
    size_t namesakes = 0;
    if (!*name.namespace)
        add_kind(all, source, (Target){name.api_version, name.kind, .metadata_only = true},
                 &(Failure){""});
    EACH_ITEM (each, all)
        if (same_text(name_of(each).name, name.name)) {
            name.namespace = name_of(each).namespace;
            namesakes++;
        }
    if (*name.namespace && namesakes <= 1)
        found = live_get(source, name, &(Failure){""});
    json_decref(all);
    return found;
}
