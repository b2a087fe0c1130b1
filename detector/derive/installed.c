/* Finds the operator's own Deployment and the resource's CRD, and reads what they show. */
#include "derive/installed.h"

#include "kinds/image.h"
#include "kinds/rollouts.h"
#include "regex/regex.h"

/* ---- The operator's Deployment ---- */

/* A bundle may give labels only to the pods. OLM then gives the Deployment none but its own. */
bool has_operator_labels(const json_t *object, const json_t *labels)
{
    const json_t *own = dig(object, "metadata.labels");
    const json_t *of_pods =
        field_of(own, "olm.owner") ? dig(object, "spec.template.metadata.labels") : NULL;
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, labels)
        if (!same_json(field_of(own, key), value) && !same_json(field_of(of_pods, key), value))
            return false;
    return true;
}

static bool matches(Pool *pool, const char *pattern, const char *text)
{
    int64_t work = 1000000;
    Regex *regex = regex_compile(pool, pattern, strlen(pattern));
    return regex_search(regex, text, strlen(text), &work) == ANSWER_YES;
}

const json_t *operator_container(Pool *pool, const specdrift_spec *spec, const json_t *object)
{
    const OperatorDeployment *sought = &spec->operator_deployment;
    if ((!sought->name && !sought->labels) ||
        !identity_matches((Identity){"apps/v1", "Deployment", NULL, sought->name}, object) ||
        !has_operator_labels(object, sought->labels))
        return NULL;
    const json_t *container;
    EACH_ITEM (container, dig(object, "spec.template.spec.containers"))
        if (!sought->image || matches(pool, sought->image, text_at(container, "image")))
            return container;
    return NULL;
}

/* What the downward API gives a variable: the pod's namespace, or one of its labels or annotations.
 */
static const char *downward_value(Pool *pool, const json_t *deployment, const char *field)
{
    if (same_text(field, "metadata.namespace"))
        return identity_of(deployment).namespace;
    const char *open = strstr(field, "['");
    if (!open || !starts_with(field, "metadata."))
        return NULL;
    const json_t *map =
        dig(dig(deployment, "spec.template"), copy_bytes(pool, field, (size_t)(open - field)));
    const char *value =
        json_string_value(field_of(map, copy_bytes(pool, open + 2, strcspn(open + 2, "'"))));
    return value ? value : "";
}

/* NULL for a value that comes from a Secret or a ConfigMap, or that the kubelet expands. */
static const char *value_of_variable(Pool *pool, const json_t *deployment, const json_t *variable)
{
    if (dig(variable, "valueFrom"))
        return downward_value(pool, deployment, text_at(variable, "valueFrom.fieldRef.fieldPath"));
    const char *value = text_at(variable, "value");
    return strstr(value, "$(") ? NULL : value;
}

static Value environment_of(Pool *pool, const json_t *deployment, const json_t *container)
{
    MapBuilder environment = {.pool = pool};
    const json_t *variable;
    EACH_ITEM (variable, field_of(container, "env")) {
        const char *value = value_of_variable(pool, deployment, variable);
        map_set(&environment, text_at(variable, "name"),
                value ? value_text(value)
                      : value_unknown(pool, "the operator takes it from another object"));
    }
    return map_finish(&environment);
}

static bool is_version(const char *text)
{
    text += *text == 'v';
    size_t digits = strspn(text, "0123456789");
    return digits && text[digits] == '.';
}

/* OLM installs by digest, and names the release in a label, as in "an-operator.v1.2.0". */
static Value version_of(Pool *pool, const json_t *deployment, const char *image)
{
    const char *tag = image_parse(pool, image).tag;
    if (tag && is_version(tag))
        return value_text(tag);
    const char *owner =
        json_string_value(field_of(dig(deployment, "metadata.labels"), "olm.owner"));
    for (const char *dot = owner; dot && (dot = strchr(dot, '.')); dot++)
        if (is_version(dot + 1))
            return value_text(dot + 1);
    return NULL_VALUE;
}

static Value describe(Pool *pool, const json_t *deployment, const json_t *container)
{
    const char *image = text_at(container, "image");
    MapBuilder map = {.pool = pool};
    map_set(&map, "image", value_text(image));
    map_set(&map, "version", version_of(pool, deployment, image));
    map_set(&map, "env", environment_of(pool, deployment, container));
    return map_finish(&map);
}

static bool lists_namespace(const char *list, const char *namespace)
{
    while (*(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(namespace) && starts_with(list, namespace))
            return true;
        list += length;
    }
    return false;
}

/* How surely an operator serves the resource, from least to most. */
typedef enum { SERVES_OTHERS, MAY_SERVE, SERVES } Service;

static Service service_of(const Derivation *derivation, Value described)
{
    const char *variable = derivation->spec->operator_deployment.watches;
    const Value *list = variable ? value_member(*value_member(described, "env"), variable) : NULL;
    if (!list || (list->kind == VALUE_TEXT && !list->count))
        return SERVES;
    if (list->kind != VALUE_TEXT || !derivation->namespace)
        return MAY_SERVE;
    return lists_namespace(list->text, derivation->namespace) ? SERVES : SERVES_OTHERS;
}

/* Two installations agree if they run one image with the same params. */
static bool agree(const Derivation *derivation, Value a, Value b)
{
    const char *param;
    const json_t *variable;
    EACH_FIELD (param, variable, derivation->spec->operator_deployment.params) {
        const Value *first = value_member(*value_member(a, "env"), json_string_value(variable));
        const Value *second = value_member(*value_member(b, "env"), json_string_value(variable));
        if ((first || second) && !(first && second && value_equal(*first, *second)))
            return false;
    }
    return value_equal(*value_member(a, "image"), *value_member(b, "image"));
}

const char *why_operator_is_unknown(const Derivation *derivation)
{
    Pool *pool = derivation->pool;
    const json_t *object;
    EACH_ITEM (object, derivation->objects) {
        const json_t *container = operator_container(pool, derivation->spec, object);
        bool is_going = container && dig(object, "metadata.deletionTimestamp");
        if ((is_going || (container && may_run_old_pods(object))) &&
            service_of(derivation, describe(pool, object, container)) != SERVES_OTHERS)
            return is_going ? "the operator's own Deployment is being deleted"
                            : "the operator's own Deployment has not rolled out its template";
    }
    return NULL;
}

static Value find_operator(const Derivation *derivation)
{
    Pool *pool = derivation->pool;
    const char *unknown_reason = why_operator_is_unknown(derivation);
    if (unknown_reason)
        return value_unknown(pool, unknown_reason);
    Value found = NULL_VALUE;
    bool is_served = false;
    const json_t *object;
    EACH_ITEM (object, derivation->objects) {
        const json_t *container = operator_container(pool, derivation->spec, object);
        Value described = container ? describe(pool, object, container) : NULL_VALUE;
        Service service = container ? service_of(derivation, described) : SERVES_OTHERS;
        if (service == SERVES_OTHERS)
            continue;
        if (found.kind == VALUE_MAP && !agree(derivation, found, described))
            return value_unknown(pool,
                                 "several Deployments of the operator may serve the resource");
        found = described;
        is_served |= service == SERVES;
    }
    return is_served ? value_because(pool, found, &trace_of_cluster)
                     : value_unknown(pool, "the operator's own Deployment was not found");
}

Value installed_operator(Derivation *derivation)
{
    if (derivation->installed_operator.kind == VALUE_NULL)
        derivation->installed_operator = find_operator(derivation);
    return derivation->installed_operator;
}

/* Without a status, as in a file from git, only a count of zero shows that no pod runs. */
bool has_no_pod(const json_t *deployment)
{
    const json_t *replicas = dig(deployment, "spec.replicas");
    return (replicas && !json_integer_value(replicas)) ||
           (dig(deployment, "status.observedGeneration") &&
            !json_integer_value(dig(deployment, "status.availableReplicas")));
}

const json_t *stopped_operator(const Derivation *derivation)
{
    Pool *pool = derivation->pool;
    const json_t *stopped = NULL;
    const json_t *object;
    EACH_ITEM (object, derivation->objects) {
        const json_t *container = operator_container(pool, derivation->spec, object);
        if (!container || !identity_of(object).name ||
            service_of(derivation, describe(pool, object, container)) == SERVES_OTHERS)
            continue;
        if (!has_no_pod(object))
            return NULL;
        stopped = object;
    }
    return stopped;
}

/* ---- The resource's CRD ---- */

static const json_t *schema_among(const Derivation *derivation, const json_t *crds)
{
    const char *own = strchr(identity_of(derivation->resource).api_version, '/') + 1;
    const json_t *crd;
    const json_t *version;
    EACH_ITEM (crd, crds) {
        if (!same_text(dig_text(crd, "spec.group"), derivation->spec->group) ||
            !same_text(dig_text(crd, "spec.names.kind"), derivation->spec->kind))
            continue;
        EACH_ITEM (version, dig(crd, "spec.versions"))
            if (same_text(dig_text(version, "name"), own))
                return dig(version, "schema.openAPIV3Schema");
    }
    return NULL;
}

Value installed_crd_declares(const Derivation *derivation, Path path)
{
    const json_t *schema = schema_among(derivation, derivation->objects);
    schema = schema ? schema : schema_among(derivation, derivation->options->crds);
    if (!schema)
        return value_unknown(derivation->pool,
                             "it depends on the installed CRD, which was not read");
    for (size_t i = 0; i < path.count; i++)
        schema = path.steps[i] ? field_of(field_of(schema, "properties"), path.steps[i])
                               : field_of(schema, "items");
    return value_because(derivation->pool, value_bool(schema != NULL), &trace_of_cluster);
}
