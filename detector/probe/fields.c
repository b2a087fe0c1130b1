/* Implements specdrift_probe_fields(), which lists the fields of a CRD with values to try. */
#include "probe/fields.h"

#include "base/object.h"
#include "base/path.h"
#include "crd/crd.h"
#include "probe/items.h"

enum { MAX_DEPTH = 12, MOST_ITEMS = 16 };

/* An operator copies no more of an embedded object than its spec, labels and annotations. */
static bool is_bookkeeping(const json_t *map_schema, const char *key)
{
    const json_t *fields = dig(map_schema, "properties");
    if (dig(fields, "apiVersion") && dig(fields, "metadata") && dig(fields, "spec"))
        return !same_text(key, "metadata") && !same_text(key, "spec");
    return dig(fields, "finalizers") && dig(fields, "labels") && !same_text(key, "labels") &&
           !same_text(key, "annotations");
}

/* Where a CRD declares no fields, as those of Ansible and Helm operators do, the sample has some.
 */
static json_t *schema_like(Pool *pool, const json_t *value, size_t depth)
{
    if (json_is_array(value) && depth <= MAX_DEPTH)
        return pack(pool, "{sssO}", "type", "array", "items",
                    schema_like(pool, json_array_get(value, 0), depth + 1));
    if (json_is_string(value) || json_is_boolean(value) || json_is_number(value))
        return pack(pool, "{ss}", "type",
                    json_is_string(value)    ? "string"
                    : json_is_boolean(value) ? "boolean"
                                             : "number");
    if (!json_object_size(value) || depth > MAX_DEPTH)
        return pack(pool, "{sb}", PRESERVE_UNKNOWN_FIELDS, true);
    json_t *properties = new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        put(pool, properties, key, schema_like(pool, part, depth + 1));
    return pack(pool, "{sssO}", "type", "object", "properties", properties);
}

/* ---- The items of a list in the sample ---- */

static bool tells_items_apart(Pool *pool, const json_t *items, const char *key)
{
    const json_t *item;
    EACH_ITEM (item, items)
        if (!json_is_string(field_of(item, key)) ||
            index_of_selected(items, pack(pool, "{sO}", key, field_of(item, key))) != item_index)
            return false;
    return json_array_size(items) > 0;
}

/* The key by which the items of the sample's list go, such as "name", or NULL. */
static const char *key_of_items(Pool *pool, const ProbeField *field)
{
    const char *usual[] = {
        json_string_value(json_array_get(dig(field->schema, "x-kubernetes-list-map-keys"), 0)),
        "name",
        "kind",
        "key",
        "type",
        "id"};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i] && tells_items_apart(pool, field->in_sample, usual[i]))
            return usual[i];
    const char *key;
    const json_t *unused;
    EACH_FIELD (key, unused, json_array_get(field->in_sample, 0))
        if (tells_items_apart(pool, field->in_sample, key))
            return key;
    return NULL;
}

static void add_field(FieldList *list, ProbeField *field, size_t depth);

static void add_items(FieldList *list, const ProbeField *field, size_t depth)
{
    Pool *pool = list->pool;
    const char *key = key_of_items(pool, field);
    const json_t *item;
    EACH_ITEM (item, key && depth <= MAX_DEPTH ? field->in_sample : NULL) {
        if (item_index == MOST_ITEMS)
            return;
        Text name = {.pool = pool};
        text_add(&name, field->name);
        path_add_entry(&name, json_string_value(field_of(item, key)));
        ProbeField *child = NEW(pool, ProbeField);
        *child = (ProbeField){field,
                              field->key,
                              text_string(&name),
                              dig(field->schema, "items"),
                              item,
                              .selector = pack(pool, "{sO}", key, field_of(item, key))};
        add_field(list, child, depth + 1);
    }
}

/* ---- Listing the fields ---- */

/* The first item in which no switch is off, since the fields of another may do nothing. */
static const json_t *first_active_item(const json_t *items)
{
    const json_t *item, *part;
    const char *key;
    EACH_ITEM (item, items) {
        bool is_off = false;
        EACH_FIELD (key, part, item)
            is_off |= json_is_false(part);
        if (!is_off)
            return item;
    }
    return json_array_get(items, 0);
}

/* The items of a list are alike, so the fields that they lack are added to only one. */
static bool is_worth_trying(const ProbeField *map, const char *key)
{
    if (is_bookkeeping(map->schema, key) || field_of(map->selector, key))
        return false;
    if (field_of(map->in_sample, key))
        return true;
    return is_main_field(map->schema, key) &&
           (!map->selector || map->in_sample == first_active_item(map->parent->in_sample));
}

static bool is_tried_whole(const ProbeField *field, size_t depth)
{
    if (!field->parent || field->selector)
        return false;
    return !json_object_size(dig(field->schema, "properties")) || depth > MAX_DEPTH ||
           (is_core_type(field->schema) && !is_pod_spec(field->schema));
}

/* The declared fields of a map, and any others that the sample has and the server keeps. */
static json_t *fields_inside(Pool *pool, const ProbeField *map, size_t depth)
{
    json_t *fields = new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, dig(map->schema, "properties"))
        put(pool, fields, key, part);
    EACH_FIELD (key, part,
                json_is_true(dig(map->schema, PRESERVE_UNKNOWN_FIELDS)) ? map->in_sample : NULL)
        if (!field_of(fields, key))
            put(pool, fields, key, schema_like(pool, part, depth + 1));
    return fields;
}

static void add_field(FieldList *list, ProbeField *field, size_t depth)
{
    Pool *pool = list->pool;
    if (field->in_sample && is_untyped(field->schema))
        field->schema = schema_like(pool, field->in_sample, depth);
    field->number = list->count;
    *PUSH(pool, list->fields, list->count) = field;
    if (is_tried_whole(field, depth)) {
        choose_values(list, field);
        add_items(list, field, depth);
        return;
    }
    const char *key;
    const json_t *schema, *inside = fields_inside(pool, field, depth);
    EACH_FIELD (key, schema, inside) {
        if (!is_worth_trying(field, key))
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
    append(pool, keys, field->selector ? field->selector : new_text(pool, field->key));
    return keys;
}

/*
 * A map of the sample has no values, since it is only removed. Another is added alone if it brings
 * defaults or rules with it, so that its fields are not blamed for those.
 */
static json_t *values_of(const FieldList *list, const ProbeField *field, const json_t *bound)
{
    if (field->values || !field->parent || field->is_required)
        return field->values;
    if (field->in_sample)
        return new_array(list->pool);
    if (dig(field->schema, "default") || !(has_effects_of_its_own(field) || json_array_size(bound)))
        return NULL;
    return pack(list->pool, "[O]", least_content(list, field));
}

/* NULL if there is nothing to try. */
static json_t *describe(const FieldList *list, const ProbeField *field)
{
    Pool *pool = list->pool;
    const json_t *bound = fields_bound_to(list, field), *values = values_of(list, field, bound);
    if (!values)
        return NULL;
    return pack(pool, "{sssOsOsOsbsbsbsbsOsOsOsO*}", "name", field->name, "keys",
                keys_to(pool, field), "values", values, "extremes", extreme_values(pool, field),
                "choice", field->has_choices, "required", field->is_required, "switch",
                is_switch(list, field), "map", !field->values, "base", base_for(list, field),
                "contexts", field->values ? contexts_for(list, field) : new_array(pool), "bound",
                bound, "switchedOn", field->values ? switched_on_for(list, field) : NULL);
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
    for (size_t i = 0; i < list.count; i++)
        append(pool, fields, describe(&list, list.fields[i]));
    return pack(pool, "{sOsO}", "fields", fields, "inputs", list.inputs);
}

specdrift_status specdrift_probe_fields(json_t **out, const json_t *crd, const json_t *sample,
                                        specdrift_error *error)
{
    return pool_run_json(out, fields_job, &(FieldsCall){crd, sample}, error);
}
