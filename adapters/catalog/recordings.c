/* Keeps the recordings of a run beside its specs, and says which objects each one needs. */
#include "catalog/recordings.h"

const Identity COMMONLY_OWNED[] = {
    {"apps/v1", "Deployment"},
    {"apps/v1", "StatefulSet"},
    {"apps/v1", "DaemonSet"},
    {"batch/v1", "CronJob"},
    {"v1", "Service"},
    {"v1", "ConfigMap"},
    {"v1", "PersistentVolumeClaim"},
    {"v1", "ServiceAccount"},
    {"networking.k8s.io/v1", "Ingress"},
    {"networking.k8s.io/v1", "NetworkPolicy"},
    {"policy/v1", "PodDisruptionBudget"},
    {"autoscaling/v2", "HorizontalPodAutoscaler"},
    {"rbac.authorization.k8s.io/v1", "Role"},
    {"rbac.authorization.k8s.io/v1", "RoleBinding"},
    {"route.openshift.io/v1", "Route"},
    {"gateway.networking.k8s.io/v1", "HTTPRoute"},
    {"monitoring.coreos.com/v1", "ServiceMonitor"},
    {"cert-manager.io/v1", "Certificate"},
    {0},
};

void catalog_add_kind(Catalog *catalog, const char *api_version, const char *kind)
{
    if (catalog_find(catalog, api_version, kind))
        return;
    size_t group = strcspn(api_version, "/");
    json_t *document =
        json_pack("{sss{ss%sos[o]}s[]}", "name", "recording", "resource", "group", api_version,
                  group, "kind", json_of_text(kind), "versions",
                  json_of_text(api_version + group + (api_version[group] == '/')), "objects");
    *APPEND(catalog->operators, catalog->count) = operator_of(NULL, must(document), false);
}

static char *key_of(const char *context, Identity resource)
{
    return xprintf("%s\t%s\t%s", context, resource.namespace, resource.name);
}

static void recorded_free(Recorded *recorded)
{
    if (recorded) {
        json_decref(recorded->recording);
        free(recorded->reason);
        free(recorded->edition);
    }
    free(recorded);
}

void catalog_add_recorded(Catalog *catalog, const char *context, Identity resource,
                          Recorded recorded)
{
    catalog_add_kind(catalog, resource.api_version, resource.kind);
    Operator *operator_ = (Operator *)catalog_find(catalog, resource.api_version, resource.kind);
    char *key = key_of(context, resource);
    recorded_free(table_get(&operator_->recorded, key));
    table_set(&operator_->recorded, key,
              memcpy(xcalloc(1, sizeof recorded), &recorded, sizeof recorded));
    free(key);
}

const Recorded *find_recorded(const Operator *operator_, const char *context, Identity resource)
{
    if (!operator_->recorded.count)
        return NULL;
    char *key = key_of(context, resource);
    const Recorded *recorded = table_get(&operator_->recorded, key);
    free(key);
    return recorded || !*context ? recorded : find_recorded(operator_, "", resource);
}

bool is_kind_recorded(const Catalog *catalog, const char *kind)
{
    bool is_found = false;
    for (const Operator *each = catalog->operators; each < catalog->operators + catalog->count;
         each++) {
        const Recorded **all = (const Recorded **)table_values(&each->recorded);
        const json_t *object;
        for (size_t i = 0; !is_found && i < each->recorded.count; i++)
            EACH_ITEM (object, dig(all[i]->recording, "objects"))
                is_found |= same_text(text_at(object, "kind"), kind);
        free((void *)all);
    }
    return is_found;
}

void forget_recordings(Operator *operator_)
{
    void **all = table_values(&operator_->recorded);
    for (size_t i = 0; i < operator_->recorded.count; i++)
        recorded_free(all[i]);
    free(all);
    table_clear(&operator_->recorded);
}

char *edition_of(const json_t *resource)
{
    return xprintf("%s/%lld", text_at(resource, "metadata.uid"),
                   json_integer_value(dig(resource, "metadata.generation")));
}

/* Few auditors may list Secrets, and their data is unchecked anyway. */
static void add_need(json_t *needs, Identity name, const char *role, bool is_optional)
{
    bool is_secret = same_text(name.kind, "Secret");
    json_t *need = json_pack("{ssssssss*ss}", "apiVersion", name.api_version, "kind", name.kind,
                             "namespace", name.namespace, "name", name.name, "role", role);
    if (is_secret)
        json_object_set_new(need, "metadataOnly", json_true());
    if (is_secret || is_optional)
        json_object_set_new(need, "optional", json_true());
    if (!has_item(needs, need))
        json_array_append(needs, need);
    json_decref(need);
}

json_t *needs_of_recording(const json_t *recording, const char *namespace)
{
    json_t *needs = json_array();
    const json_t *each;
    EACH_ITEM (each, dig(recording, "objects")) {
        Identity name = {text_at(each, "apiVersion"), text_at(each, "kind"),
                         *namespace ? namespace : text_at(each, "metadata.namespace"),
                         text_at(each, "metadata.name")};
        add_need(needs, name, "derived", false);
        name.name = NULL;
        add_need(needs, name, "owned", false);
    }
    EACH_ITEM (each, dig(recording, "sandbox.inputs"))
        add_need(needs,
                 (Identity){text_at(each, "apiVersion"), text_at(each, "kind"),
                            *text_at(each, "namespace") ? text_at(each, "namespace") : namespace,
                            text_at(each, "name")},
                 "input", true);
    EACH_ITEM (each, dig(recording, "sandbox.sought"))
        add_need(needs,
                 (Identity){text_at(each, "apiVersion"), text_at(each, "kind"),
                            text_at(each, "namespace"), json_string_value(dig(each, "name"))},
                 "input", true);
    const json_t *deployment = dig(recording, "operator.deployment");
    if (*text_at(deployment, "name"))
        add_need(needs,
                 (Identity){"apps/v1", "Deployment", text_at(deployment, "namespace"),
                            text_at(deployment, "name")},
                 "input", true);
    for (const Identity *kind = COMMONLY_OWNED; recording && kind->kind; kind++)
        add_need(needs, (Identity){kind->api_version, kind->kind, namespace}, "owned", true);
    return needs;
}
