/* Finds the webhooks that an operator serves itself, by following their Services to its container.
 */
#include "installed/internal.h"

enum { DEFAULT_PORT = 443 };

static json_int_t container_port(const json_t *deployment, const json_t *target)
{
    const json_t *container = operators_container(deployment), *other, *port;
    EACH_ITEM (other, dig(deployment, POD_SPEC ".containers"))
        EACH_ITEM (port, dig(other, "ports"))
            if (json_equal(dig(port, "name"), target) ||
                json_equal(dig(port, "containerPort"), target))
                return other == container ? json_integer_value(dig(port, "containerPort")) : 0;
    return json_integer_value(target);
}

/* 0 if the reference to a Service does not lead to the operator. */
static json_int_t port_behind(const Installation *installation, const json_t *reference)
{
    const json_t *deployment = installation->deployment, *port;
    const char *namespace = text_at(reference, "namespace");
    const json_t *service =
        installed_object(installation->objects, "Service", namespace, text_at(reference, "name"));
    if (!may_be_same_namespace(name_of(service).namespace, name_of(deployment).namespace) ||
        !has_labels(dig(deployment, POD_LABELS), dig(service, "spec.selector")))
        return 0;
    json_int_t wanted = json_integer_value(dig(reference, "port"));
    EACH_ITEM (port, dig(service, "spec.ports")) {
        const json_t *number = dig(port, "port"), *target = dig(port, "targetPort");
        if (json_integer_value(number) == (wanted ? wanted : DEFAULT_PORT))
            return container_port(deployment, target ? target : number);
    }
    return 0;
}

/* It takes over the entry. */
static void add_if_own(json_t *webhooks, const Installation *installation, const json_t *webhook,
                       json_t *entry)
{
    const json_t *reference = dig(webhook, "clientConfig.service");
    json_int_t port = reference ? port_behind(installation, reference) : 0;
    json_object_update_new(entry,
                           json_pack("{sIss}", "port", port, "path", text_at(reference, "path")));
    if (port > 0 && port <= UINT16_MAX)
        json_array_append(webhooks, entry);
    json_decref(entry);
}

json_t *webhooks_of(const Installation *installation)
{
    json_t *webhooks = json_array(), *object, *webhook;
    EACH_ITEM (object, installation->objects) {
        Identity name = name_of(object);
        bool is_admission = same_text(name.kind, "MutatingWebhookConfiguration") ||
                            same_text(name.kind, "ValidatingWebhookConfiguration");
        EACH_ITEM (webhook, is_admission ? dig(object, "webhooks") : NULL)
            add_if_own(webhooks, installation, webhook,
                       json_pack("{sssO}", "kind", name.kind, "webhook", webhook));
        webhook = dig(object, "spec.conversion.webhook");
        json_t *versions = dig(webhook, "conversionReviewVersions");
        if (versions && same_text(name.kind, "CustomResourceDefinition"))
            add_if_own(webhooks, installation, webhook,
                       json_pack("{sssO}", "crd", name.name, "versions", versions));
    }
    return webhooks;
}
