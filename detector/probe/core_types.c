/* Holds a valid value for each of Kubernetes' own types that CRDs commonly embed. */
#include "probe/fields.h"

typedef struct {
    const char *properties[3]; /* A type is recognised by having all of these. */
    const char *value;         /* For fill_in(), with ' in place of ". */
    const char *another;       /* A second entry, for a list of this type. */
} CoreType;

static const CoreType CORE_TYPES[] = {
    {{"containers", "nodeSelector", "restartPolicy"},
     "{'priorityClassName': '@', 'nodeSelector': {'probe': '@'}, "
     "'tolerations': [{'key': '@', 'operator': 'Exists', 'effect': 'NoSchedule'}]}"},
    {{"image", "volumeMounts", "terminationMessagePath"},
     "{'name': 'probe', 'image': 'example.com/@:1.0'}",
     "{'name': 'probe-more', 'image': 'example.com/more:1.0'}"},
    {{"nodeAffinity", "podAffinity"},
     "{'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': {'nodeSelectorTerms': "
     "[{'matchExpressions': [{'key': 'probe', 'operator': 'In', 'values': ['@']}]}]}}}"},
    {{"tolerationSeconds", "effect"},
     "{'key': '@', 'operator': 'Exists', 'effect': 'NoSchedule'}",
     "{'key': 'probe-more', 'operator': 'Exists', 'effect': 'NoSchedule'}"},
    {{"maxSkew", "topologyKey"},
     "{'maxSkew': 1, 'topologyKey': '@', 'whenUnsatisfiable': 'ScheduleAnyway'}",
     "{'maxSkew': 1, 'topologyKey': 'probe-more', 'whenUnsatisfiable': 'ScheduleAnyway'}"},
    {{"name", "valueFrom"},
     "{'name': 'PROBE_%', 'value': '@'}",
     "{'name': 'PROBE_%_MORE', 'value': 'more'}"},
    {{"configMapRef", "secretRef", "prefix"},
     "{'configMapRef': {'name': '@', 'optional': true}}",
     "{'secretRef': {'name': 'probe-more', 'optional': true}}"},
    {{"limits", "requests"},
     "{'limits': {'cpu': '#', 'memory': '#Gi'}, 'requests': {'cpu': '1#m', 'memory': '3#Mi'}}"},
    /* Every default is stated, or an operator could find the stored probe changed on each pass. */
    {{"httpGet", "periodSeconds"},
     "{'httpGet': {'path': '/@', 'port': 8080, 'scheme': 'HTTP'}, 'initialDelaySeconds': #, "
     "'periodSeconds': 1#, 'timeoutSeconds': #, 'successThreshold': 1, 'failureThreshold': #}"},
    {{"postStart", "preStop"}, "{'preStop': {'exec': {'command': ['/@']}}}"},
    {{"runAsUser", "seLinuxOptions"}, "{'runAsUser': 200#}"},
    {{"rollingUpdate", "type"},
     "{'type': 'RollingUpdate', 'rollingUpdate': {'maxSurge': #, 'maxUnavailable': #}}"},
    {{"maxUnavailable", "minAvailable", "selector"}, "{'maxUnavailable': #}"},
    {{"matchExpressions", "matchLabels"}, "{'matchLabels': {'probe': '@'}}"},
    {{"emptyDir", "hostPath", "configMap"},
     "{'name': 'probe-%', 'emptyDir': {'sizeLimit': '#Gi'}}",
     "{'name': 'probe-%-more', 'emptyDir': {}}"},
    {{"accessModes", "volumeMode", "resources"},
     "{'accessModes': ['ReadWriteOnce'], 'resources': {'requests': {'storage': '#Gi'}}}"},
    {{"nameservers", "searches"}, "{'searches': ['@.example.com']}"},
    {{"hostnames", "ip"},
     "{'ip': '192.0.2.#', 'hostnames': ['@.example.com']}",
     "{'ip': '192.0.2.1', 'hostnames': ['more.example.com']}"},
};

static const CoreType *core_type_of(const json_t *schema)
{
    const json_t *properties = dig(schema, "properties");
    for (size_t i = 0; i < COUNT_OF(CORE_TYPES); i++) {
        bool has_all = true;
        for (size_t j = 0; j < COUNT_OF(CORE_TYPES[i].properties); j++) {
            const char *key = CORE_TYPES[i].properties[j];
            has_all = has_all && (!key || field_of(properties, key));
        }
        if (has_all)
            return &CORE_TYPES[i];
    }
    return NULL;
}

bool is_core_type(const json_t *schema)
{
    return core_type_of(schema) != NULL;
}

/* The server would prune what a CRD's copy of the type lacks. */
static void drop_undeclared(const json_t *schema, json_t *value)
{
    const json_t *properties = dig(schema, "properties");
    for (void *at = json_object_iter(value); at && properties;) {
        const char *key = json_object_iter_key(at);
        json_t *part = json_object_iter_value(at);
        at = json_object_iter_next(value, at);
        if (field_of(properties, key))
            drop_undeclared(field_of(properties, key), part);
        else
            json_object_del(value, key);
    }
}

static json_t *instantiate(Pool *pool, const json_t *schema, const char *pattern, size_t number,
                           int variant)
{
    Text text = {.pool = pool};
    for (const char *c = fill_in(pool, pattern, number, variant); *c; c++)
        text_add_bytes(&text, *c == '\'' ? "\"" : c, 1);
    json_t *value = parse_json(pool, text_string(&text), text.length, NULL);
    drop_undeclared(schema, value);
    if (has_text_item(dig(schema, "required"), "containers"))
        put(pool, value, "containers", new_array(pool));
    return value;
}

json_t *core_type_values(Pool *pool, const json_t *schema, size_t number)
{
    const json_t *items = dig(schema, "items");
    const CoreType *type = core_type_of(items ? items : schema);
    if (!type)
        return NULL;
    json_t *first = instantiate(pool, items ? items : schema, type->value, number, 0);
    json_t *second = instantiate(pool, items ? items : schema, type->value, number, 1);
    if (!items)
        return pack(pool, "[OO]", first, second);
    json_t *values = pack(pool, "[[O][O]]", first, second);
    if (type->another)
        append(pool, values,
               pack(pool, "[OO]", second, instantiate(pool, items, type->another, number, 1)));
    return values;
}
