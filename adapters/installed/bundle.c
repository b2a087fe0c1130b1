/* Turns the ClusterServiceVersion of an OLM bundle into the objects that OLM would install. */
#include "installed/internal.h"

enum { DEFAULT_WEBHOOK_PORT = 443 };

static json_t *add_object(json_t *objects, const char *kind, const char *name)
{
    json_t *object = json_pack("{sss{ss}}", "kind", kind, "metadata", "name", name);
    json_array_append_new(objects, object);
    return object;
}

static json_t *map_in(json_t *parent, const char *key)
{
    if (!json_is_object(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

/* OLM copies the bundle's annotations to the pods, and tells them there what to watch. */
static void add_deployment(json_t *objects, const json_t *service_version, const json_t *entry)
{
    json_t *deployment = add_object(objects, "Deployment", text_at(entry, "name"));
    json_object_set_new(deployment, "spec", json_deep_copy(dig(entry, "spec")));
    json_t *metadata = map_in(map_in(map_in(deployment, "spec"), "template"), "metadata");
    json_t *annotations = map_in(metadata, "annotations");
    json_object_update_missing(annotations, dig(service_version, "metadata.annotations"));
    json_object_set_new(annotations, "olm.targetNamespaces", json_string(POD_WATCHED_NAMESPACE));
    json_object_set_new(annotations, "olm.operatorNamespace", json_string(POD_NAMESPACE));
    json_object_set_new(map_in(metadata, "labels"), "olm.deployment",
                        json_string(text_at(entry, "name")));
}

static void add_permissions(json_t *objects, const json_t *permissions)
{
    const json_t *entry;
    EACH_ITEM (entry, permissions) {
        char *name = xprintf("bundle-%zu", json_array_size(objects));
        json_object_set(add_object(objects, "ClusterRole", name), "rules", dig(entry, "rules"));
        json_object_update_new(add_object(objects, "ClusterRoleBinding", name),
                               json_pack("{s{ssss}s[{ssss}]}", "roleRef", "kind", "ClusterRole",
                                         "name", name, "subjects", "kind", "ServiceAccount", "name",
                                         text_at(entry, "serviceAccountName")));
        free(name);
    }
}

/* Gives the clientConfig that leads to the new Service. */
static json_t *add_service(json_t *objects, const json_t *definition)
{
    char *name = xprintf("bundle-%zu", json_array_size(objects));
    json_t *target = dig(definition, "targetPort");
    json_object_set_new(add_object(objects, "Service", name), "spec",
                        json_pack("{s{ss}s[{sisO*}]}", "selector", "olm.deployment",
                                  text_at(definition, "deploymentName"), "ports", "port",
                                  DEFAULT_WEBHOOK_PORT, "targetPort",
                                  target ? target : dig(definition, "containerPort")));
    json_t *config =
        json_pack("{s{ssss}}", "service", "name", name, "path", text_at(definition, "webhookPath"));
    free(name);
    return config;
}

static void add_webhook(json_t *objects, const json_t *definition)
{
    static const char *const copied[] = {"rules",
                                         "failurePolicy",
                                         "matchPolicy",
                                         "objectSelector",
                                         "reinvocationPolicy",
                                         "sideEffects",
                                         "admissionReviewVersions"};
    const char *type = text_at(definition, "type"), *name = text_at(definition, "generateName");
    json_t *config = add_service(objects, definition), *crd_name;
    EACH_ITEM (crd_name, dig(definition, "conversionCRDs")) {
        json_t *crd =
            installed_object(objects, "CustomResourceDefinition", "", json_string_value(crd_name));
        json_object_set_new(dig(crd, "spec"), "conversion",
                            json_pack("{sss{sOsO*}}", "strategy", "Webhook", "webhook",
                                      "clientConfig", config, "conversionReviewVersions",
                                      dig(definition, "admissionReviewVersions")));
    }
    json_t *webhook = json_pack("{ssso}", "name", name, "clientConfig", config);
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(webhook, copied[i], dig(definition, copied[i]));
    const char *kind = starts_with(type, "Mutating") ? "MutatingWebhookConfiguration"
                                                     : "ValidatingWebhookConfiguration";
    if (!same_text(type, "ConversionWebhook"))
        json_object_set_new(add_object(objects, kind, name), "webhooks", json_pack("[O]", webhook));
    json_decref(webhook);
}

void add_objects_of_bundle(json_t *objects, const json_t *service_version)
{
    const json_t *install = dig(service_version, "spec.install.spec"), *entry;
    EACH_ITEM (entry, dig(install, "deployments"))
        add_deployment(objects, service_version, entry);
    add_permissions(objects, dig(install, "permissions"));
    add_permissions(objects, dig(install, "clusterPermissions"));
    EACH_ITEM (entry, dig(service_version, "spec.webhookdefinitions"))
        add_webhook(objects, entry);
}
