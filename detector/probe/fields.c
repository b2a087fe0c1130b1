/* Implements specdrift_probe_fields(), which lists the fields of a CRD with values to try. */
#include "probe/fields.h"

#include "base/object.h"
#include "base/path.h"
#include "crd/crd.h"

enum { MAX_DEPTH = 12 };

/* Of an embedded ObjectMeta, an operator copies no more than the labels and annotations. */
static bool is_bookkeeping(const json_t *map_schema, const char *key)
{
    return dig(map_schema, "properties.finalizers") && dig(map_schema, "properties.labels") &&
           !same_text(key, "labels") && !same_text(key, "annotations");
}

static void add_field(FieldList *list, ProbeField *field, size_t depth)
{
    Pool *pool = list->pool;
    const json_t *properties = dig(field->schema, "properties");
    field->number = list->count;
    *PUSH(pool, list->fields, list->count) = field;
    if (depth &&
        (!json_object_size(properties) || is_core_type(field->schema) || depth > MAX_DEPTH)) {
        choose_values(list, field);
        return;
    }
    const char *key;
    const json_t *schema;
    EACH_FIELD (key, schema, properties) {
        if (is_bookkeeping(field->schema, key))
            continue;
        ProbeField *child = NEW(pool, ProbeField);
        *child = (ProbeField){field,
                              key,
                              path_to_field(pool, field->name, key),
                              schema,
                              field_of(field->in_sample, key),
                              has_text_item(dig(field->schema, "required"), key)};
        add_field(list, child, depth + 1);
    }
}

static json_t *keys_to(Pool *pool, const ProbeField *field)
{
    if (!field->parent)
        return new_array(pool);
    json_t *keys = keys_to(pool, field->parent);
    append(pool, keys, new_text(pool, field->key));
    return keys;
}

/* A map that brings defaults with it is tried alone, so that its fields are not blamed for them. */
static json_t *values_of(const FieldList *list, const ProbeField *field)
{
    if (field->values)
        return field->values;
    if (!field->parent || field->in_sample || dig(field->schema, "default") ||
        !has_effects_of_its_own(field))
        return NULL;
    return pack(list->pool, "[O]", least_content(list, field));
}

static json_t *describe(const FieldList *list, const ProbeField *field, const json_t *values)
{
    Pool *pool = list->pool;
    return pack(pool, "{sssOsOsbsbsbsOsO}", "name", field->name, "keys", keys_to(pool, field),
                "values", values, "choice", field->has_choices || field->varies_items, "required",
                field->is_required, "switch", is_switch(list, field), "base", base_for(list, field),
                "contexts", contexts_for(list, field));
}

static const json_t *spec_schema(Pool *pool, const json_t *crd_json, const json_t *sample)
{
    Identity identity = identity_require(pool, sample, "the sample");
    Crd crd = crd_read(pool, crd_json, "the CRD");
    const char *slash = strrchr(identity.api_version, '/');
    const CrdVersion *version = slash ? crd_version(&crd, slash + 1) : NULL;
    if (!version || !version->served)
        pool_fail_at(pool, "/apiVersion", -1, "the CRD %s does not serve %s", crd.name,
                     identity.api_version);
    const json_t *schema = dig(version->schema, "properties.spec");
    if (dig(sample, "spec") && !json_is_object(dig(sample, "spec")))
        pool_fail_at(pool, "/spec", -1, "the sample's spec is not a map");
    return schema;
}

/* Ansible and Helm operators often declare no fields. Then the sample's own are used. */
static json_t *schema_like(Pool *pool, const json_t *value, size_t depth)
{
    if (!json_object_size(value) || depth > MAX_DEPTH)
        return pack(pool, "{ss}", "type",
                    json_is_string(value)    ? "string"
                    : json_is_boolean(value) ? "boolean"
                    : json_is_integer(value) ? "integer"
                                             : "unknown");
    json_t *properties = new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        put(pool, properties, key, schema_like(pool, part, depth + 1));
    return pack(pool, "{sssO}", "type", "object", "properties", properties);
}

typedef struct {
    const json_t *crd;
    const json_t *sample;
} FieldsCall;

static json_t *fields_job(Pool *pool, const void *context)
{
    const FieldsCall *call = context;
    const json_t *schema = spec_schema(pool, call->crd, call->sample);
    const json_t *spec = dig(call->sample, "spec");
    if (!json_object_size(dig(schema, "properties")))
        schema = schema_like(pool, spec, 0);
    FieldList list = {pool, call->sample, .inputs = new_object(pool)};
    ProbeField root = {NULL, "spec", "spec", schema, spec ? spec : new_object(pool)};
    add_field(&list, &root, 0);

    json_t *fields = new_array(pool);
    for (size_t i = 0; i < list.count; i++) {
        const json_t *values = values_of(&list, list.fields[i]);
        if (values)
            append(pool, fields, describe(&list, list.fields[i], values));
    }
    return pack(pool, "{sOsO}", "fields", fields, "inputs", list.inputs);
}

specdrift_status specdrift_probe_fields(json_t **out, const json_t *crd, const json_t *sample,
                                        specdrift_error *error)
{
    return pool_run_json(out, fields_job, &(FieldsCall){crd, sample}, error);
}
