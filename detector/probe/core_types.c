/* Holds a valid value for each of Kubernetes' own types that CRDs commonly embed. */
#include "probe/fields.h"

typedef struct {
    const char *properties[3];   /* A type is recognised by having all of these. */
    const char *names;           /* Or, in an untyped field, by one of these ends of its name. */
    const char *value;           /* For fill_in(), with ' in place of ". */
    const char *another;         /* A second entry, for a list of this type. */
    const char *main_fields[11]; /* Those that are tried alone, and then NULL. */
} CoreType;

enum { POD_SPEC, CLAIM_SPEC };

static const CoreType CORE_TYPES[] = {
    [POD_SPEC] = {{"containers", "nodeSelector", "restartPolicy"},
                  "podspec",
                  "{'priorityClassName': '@', 'nodeSelector': {'probe': '@'}, "
                  "'tolerations': [{'key': '@', 'operator': 'Exists', 'effect': 'NoSchedule'}]}",
                  .main_fields = {"containers", "initContainers", "volumes", "affinity",
                                  "tolerations", "nodeSelector", "securityContext",
                                  "priorityClassName", "serviceAccountName", "imagePullSecrets"}},
    [CLAIM_SPEC] =
        {{"accessModes", "volumeMode", "resources"},
         "claimspec pvcspec",
         "{'accessModes': ['ReadWriteOnce'], 'resources': {'requests': {'storage': '#Gi'}}}"},
    {{NULL},
     "podtemplate podtemplatespec",
     "{'metadata': {'labels': {'probe': '@'}}, 'spec': {'nodeSelector': {'probe': '@'}}}"},
    {{"image", "volumeMounts", "terminationMessagePath"},
     "containers sidecars",
     "{'name': 'probe', 'image': 'example.com/@:1.0'}",
     "{'name': 'probe-more', 'image': 'example.com/more:1.0'}",
     {"image", "env", "resources", "readinessProbe"}},
    {{"nodeAffinity", "podAffinity"},
     "affinity",
     "{'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': {'nodeSelectorTerms': "
     "[{'matchExpressions': [{'key': 'probe', 'operator': 'In', 'values': ['@']}]}]}}}"},
    {{"tolerationSeconds", "effect"},
     "tolerations",
     "{'key': '@', 'operator': 'Exists', 'effect': 'NoSchedule'}",
     "{'key': 'probe-more', 'operator': 'Exists', 'effect': 'NoSchedule'}"},
    {{"maxSkew", "topologyKey"},
     "spreadconstraints",
     "{'maxSkew': 1, 'topologyKey': '@', 'whenUnsatisfiable': 'ScheduleAnyway'}",
     "{'maxSkew': 1, 'topologyKey': 'probe-more', 'whenUnsatisfiable': 'ScheduleAnyway'}"},
    {{"name", "valueFrom"},
     "env envvars",
     "{'name': 'PROBE_%', 'value': '@'}",
     "{'name': 'PROBE_%_MORE', 'value': 'more'}"},
    {{"configMapRef", "secretRef", "prefix"},
     "envfrom",
     "{'configMapRef': {'name': '@', 'optional': true}}",
     "{'secretRef': {'name': 'probe-more', 'optional': true}}"},
    {{"limits", "requests"},
     "resources resourcerequirements",
     "{'limits': {'cpu': '#', 'memory': '#Gi'}, 'requests': {'cpu': '1#m', 'memory': '3#Mi'}}"},
    /* Every default is stated, or an operator could find the stored probe changed on each pass. */
    {{"httpGet", "periodSeconds"},
     "probe",
     "{'httpGet': {'path': '/@', 'port': 8080, 'scheme': 'HTTP'}, 'initialDelaySeconds': #, "
     "'periodSeconds': 1#, 'timeoutSeconds': #, 'successThreshold': 1, 'failureThreshold': #}"},
    {{"postStart", "preStop"}, "lifecycle", "{'preStop': {'exec': {'command': ['/@']}}}"},
    {{"runAsUser", "seLinuxOptions"}, "securitycontext", "{'runAsUser': 200#}"},
    {{"rollingUpdate", "type"},
     "",
     "{'type': 'RollingUpdate', 'rollingUpdate': {'maxSurge': #, 'maxUnavailable': #}}"},
    {{"maxUnavailable", "minAvailable", "selector"}, "", "{'maxUnavailable': #}"},
    {{"matchExpressions", "matchLabels"}, "labelselector", "{'matchLabels': {'probe': '@'}}"},
    {{"emptyDir", "hostPath", "configMap"},
     "volumes",
     "{'name': 'probe-%', 'emptyDir': {'sizeLimit': '#Gi'}}",
     "{'name': 'probe-%-more', 'emptyDir': {}}"},
    {{"nameservers", "searches"}, "dnsconfig", "{'searches': ['@.example.com']}"},
    {{"hostnames", "ip"},
     "hostaliases",
     "{'ip': '192.0.2.#', 'hostnames': ['@.example.com']}",
     "{'ip': '192.0.2.1', 'hostnames': ['more.example.com']}"},
};

static const CoreType *core_type_of(const json_t *schema)
{
    const json_t *properties = dig(schema, "properties");
    for (size_t i = 0; i < COUNT_OF(CORE_TYPES); i++) {
        bool has_all = CORE_TYPES[i].properties[0] != NULL;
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

bool is_pod_spec(const json_t *schema)
{
    return core_type_of(schema) == &CORE_TYPES[POD_SPEC];
}

bool is_main_field(const json_t *map_schema, const char *key)
{
    const CoreType *type = core_type_of(map_schema);
    return !type || is_one_of(key, type->main_fields);
}

bool is_untyped(const json_t *schema)
{
    return json_is_true(dig(schema, PRESERVE_UNKNOWN_FIELDS)) && !dig(schema, "items") &&
           !json_object_size(dig(schema, "properties")) &&
           !json_is_object(dig(schema, "additionalProperties"));
}

static const CoreType *core_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(CORE_TYPES); i++)
        if (ends_with_any(name, CORE_TYPES[i].names))
            return &CORE_TYPES[i];
    return NULL;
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

/* Of the sample's claim only the size is changed, since nothing else in a claim can be. */
static json_t *resized(Pool *pool, const json_t *claim, const json_t *sized)
{
    json_t *copy = deep_copy(pool, claim);
    put(pool, copy, "resources", dig(sized, "resources"));
    return copy;
}

json_t *core_type_values(Pool *pool, const ProbeField *field)
{
    const json_t *items = dig(field->schema, "items"), *schema = items ? items : field->schema;
    const CoreType *type =
        is_untyped(schema) ? core_type_named(plain_name(pool, field->key)) : core_type_of(schema);
    if (!type)
        return NULL;
    json_t *first = instantiate(pool, schema, type->value, field->number, 0);
    json_t *second = instantiate(pool, schema, type->value, field->number, 1);
    if (type == &CORE_TYPES[CLAIM_SPEC] && json_is_object(field->in_sample))
        return pack(pool, "[OO]", resized(pool, field->in_sample, first),
                    resized(pool, field->in_sample, second));
    if (!items && (dig(schema, "type") || !type->another))
        return pack(pool, "[OO]", first, second);
    json_t *values = pack(pool, "[[O][O]]", first, second);
    if (type->another)
        append(
            pool, values,
            pack(pool, "[OO]", second, instantiate(pool, schema, type->another, field->number, 1)));
    return values;
}
