/* Chooses the values to try for a field, by its type. */
#include "probe/fields.h"

enum {
    MAX_ITEM_DEPTH = 4,
    /* An operator may make an object for each replica, so a larger maximum would swamp it. */
    LARGEST_MAXIMUM = 100,
    /* The server allocates node ports from the end of this band upwards, so these stay free. */
    FIRST_NODE_PORT = 30000,
    NODE_PORT_BAND = 86,
};

static json_t *value_for(FieldList *list, ProbeField *field, int variant, size_t depth);

/* ---- Numbers ---- */

static int64_t usual_number(FieldList *list, const ProbeField *field, int variant)
{
    const char *name = plain_name(list->pool, field->key);
    const json_t *known = field->in_sample ? field->in_sample : dig(field->schema, "default");
    if (strstr(name, "nodeport") ||
        same_text(plain_name(list->pool, field->parent->key), "nodeport"))
        return FIRST_NODE_PORT + (int64_t)(list->node_ports++ % NODE_PORT_BAND);
    if (strstr(name, "port"))
        return 20000 + (int64_t)field->number * 2 + variant;
    if (strstr(name, "percent") || strstr(name, "utilization"))
        return 55 + 10 * variant;
    int64_t start = json_integer_value(known);
    /* A maximum has to stay above the minimum that is tried beside it. */
    int64_t least = starts_with(name, "max") ? 6 : strstr(name, "replicas") || start > 0 ? 1 : 12;
    return (start > least && start < INT32_MAX / 2 ? start : least) + 1 + variant;
}

static json_t *number_for(FieldList *list, const ProbeField *field, int variant)
{
    const json_t *schema = field->schema;
    int64_t candidates[] = {usual_number(list, field, variant),
                            json_integer_value(dig(schema, "maximum")) - variant,
                            json_integer_value(dig(schema, "minimum")) + 1 - variant};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        json_t *number = new_integer(list->pool, candidates[i]);
        if ((i != 1 || dig(schema, "maximum")) && fits_schema(list->pool, schema, number))
            return number;
    }
    return NULL;
}

/* ---- Maps and lists ---- */

static ProbeField *part_of(Pool *pool, const ProbeField *whole, const char *key,
                           const json_t *schema)
{
    ProbeField *part = NEW(pool, ProbeField);
    *part = (ProbeField){whole, key, whole->name, schema, .number = whole->number};
    return part;
}

/* An entry of a list gets its required fields, and its name and value if it has those. */
static json_t *struct_for(FieldList *list, const ProbeField *field, int variant, size_t depth)
{
    const json_t *properties = dig(field->schema, "properties");
    const json_t *required = dig(field->schema, "required");
    json_t *value = new_object(list->pool);
    const char *key;
    const json_t *schema;
    EACH_FIELD (key, schema, properties) {
        bool is_wanted = has_text_item(required, key) || same_text(key, "name") ||
                         same_text(key, "value") ||
                         (!required && schema_has_type(schema, "string"));
        if (is_wanted)
            put(list->pool, value, key,
                value_for(list, part_of(list->pool, field, key, schema), variant, depth + 1));
    }
    return value;
}

static json_t *entry_for(FieldList *list, const ProbeField *field, int variant, size_t depth)
{
    const json_t *schema = dig(field->schema, "items");
    schema = schema ? schema : dig(field->schema, "additionalProperties");
    if (!json_is_object(schema))
        schema = pack(list->pool, "{ss}", "type", "string");
    /* An entry goes by the name of its list: imagePullSecrets holds the names of Secrets. */
    ProbeField *entry = part_of(list->pool, field->parent, field->key, schema);
    entry->number = field->number;
    return value_for(list, entry, variant, depth + 1);
}

/* With `variant` 2 it has a second entry. */
static json_t *collection_for(FieldList *list, const ProbeField *field, int variant, size_t depth)
{
    Pool *pool = list->pool;
    json_t *entry = entry_for(list, field, variant > 0, depth);
    json_t *extra = variant == 2 ? entry_for(list, field, 0, depth) : NULL;
    if (!entry)
        return NULL;
    bool is_list = schema_has_type(field->schema, "array");
    json_t *collection = is_list ? new_array(pool) : new_object(pool);
    if (is_list) {
        append(pool, collection, entry);
        append(pool, collection, extra);
    } else {
        put(pool, collection, fill_in(pool, "probe-%", field->number, 0), entry);
        put(pool, collection, fill_in(pool, "probe-%-more", field->number, 0), extra);
    }
    return collection;
}

static bool is_collection(const json_t *schema)
{
    return schema_has_type(schema, "array") || (is_untyped(schema) && !dig(schema, "type")) ||
           (schema_has_type(schema, "object") && !json_object_size(dig(schema, "properties")));
}

/* ---- Any type ---- */

static json_t *text_for(FieldList *list, ProbeField *field, int variant)
{
    /* A selector's key has to be one that the input holds. */
    if (same_text(field->key, "key") && dig(field->parent->schema, "properties.name"))
        return new_text(list->pool, variant ? "token" : "password");
    json_t *text = guess_text(list, field, variant);
    if (text && add_named_input(list, field, json_string_value(text)))
        field->names_input = true;
    return text;
}

static json_t *value_for(FieldList *list, ProbeField *field, int variant, size_t depth)
{
    const json_t *schema = field->schema;
    const json_t *fixed = core_type_values(list->pool, field);
    fixed = fixed ? fixed : choices_of(list->pool, field);
    if (json_array_size(fixed))
        return json_array_get(fixed, (size_t)variant % json_array_size(fixed));
    if (depth > MAX_ITEM_DEPTH)
        return NULL;
    if (schema_has_type(schema, "boolean"))
        return json_boolean(!variant);
    if (is_collection(schema))
        return collection_for(list, field, variant, depth);
    if (schema_has_type(schema, "object"))
        return struct_for(list, field, variant, depth);
    /* A quantity may be a number or a string, and has a pattern. A port or a count has none. */
    bool is_either = json_is_true(dig(schema, "x-kubernetes-int-or-string"));
    if (schema_has_type(schema, "string") || (is_either && dig(schema, "pattern")))
        return text_for(list, field, variant);
    if (is_either || schema_has_type(schema, "integer") || schema_has_type(schema, "number"))
        return number_for(list, field, variant);
    return NULL;
}

static bool is_among(const json_t *values, const json_t *value)
{
    const json_t *other;
    EACH_ITEM (other, values)
        if (same_json(other, value) ||
            (json_is_string(other) && json_is_string(value) &&
             differs_only_in_case(json_string_value(other), json_string_value(value))))
            return true;
    return false;
}

/* Operators copy Helm's naming rule, which has a special case for a part of the resource's name. */
static void add_parts_of_own_name(const FieldList *list, const ProbeField *field, json_t *values)
{
    const char *own_name = dig_text(list->sample, "metadata.name");
    size_t length = strcspn(own_name, "-.");
    if (!same_text(plain_name(list->pool, field->key), "nameoverride") || length < 2)
        return;
    append(list->pool, values, new_bytes(list->pool, own_name, length));
    append(list->pool, values, new_bytes(list->pool, own_name, length - 1));
}

static json_t *candidates_for(FieldList *list, ProbeField *field)
{
    json_t *fixed = core_type_values(list->pool, field);
    json_t *choices = choices_of(list->pool, field);
    field->has_choices = choices || schema_has_type(field->schema, "boolean");
    if (fixed || choices)
        return fixed ? fixed : choices;
    json_t *values = new_array(list->pool);
    for (int variant = 0; variant < (is_collection(field->schema) ? 3 : 2); variant++)
        append(list->pool, values, value_for(list, field, variant, 0));
    /* The least number that the schema allows is often zero, which operators forget. */
    if (json_is_integer(dig(field->schema, "minimum")))
        append(list->pool, values, dig(field->schema, "minimum"));
    add_parts_of_own_name(list, field, values);
    return values;
}

/* An item with the name or the kind of one that the list has would be refused, or ignored. */
static bool has_item_like(const json_t *items, const json_t *item)
{
    const json_t *other;
    EACH_ITEM (other, items) {
        const char *key = dig(other, "name") ? "name" : "kind";
        if (same_json(other, item) || same_text(dig_text(other, key), dig_text(item, key)))
            return true;
    }
    return false;
}

/* The sample's own items may be needed, so those of the value are added to them. */
static const json_t *after_items_of_sample(Pool *pool, const ProbeField *field, const json_t *value)
{
    if (!json_is_array(field->in_sample) || !json_is_array(value))
        return value;
    json_t *longer = deep_copy(pool, field->in_sample);
    const json_t *item;
    EACH_ITEM (item, value) {
        if (has_item_like(field->in_sample, item))
            return value;
        append(pool, longer, item);
    }
    return fits_schema(pool, field->schema, longer) ? longer : value;
}

void choose_values(FieldList *list, ProbeField *field)
{
    const json_t *candidates = candidates_for(list, field), *value;
    field->values = new_array(list->pool);
    EACH_ITEM (value, candidates) {
        value = after_items_of_sample(list->pool, field, value);
        if (!json_is_null(value) && !same_text(json_string_value(value), "") &&
            !is_among(field->values, value) && fits_schema(list->pool, field->schema, value))
            append(list->pool, field->values, value);
    }
}

json_t *extreme_values(Pool *pool, const ProbeField *field)
{
    const json_t *schema = field->schema, *maximum = dig(schema, "maximum");
    const json_t *extreme = NULL;
    if (schema_has_type(schema, "string"))
        extreme = new_text(pool, "");
    else if (schema_has_type(schema, "array"))
        extreme = new_array(pool);
    else if (json_is_integer(maximum) && json_integer_value(maximum) <= LARGEST_MAXIMUM)
        extreme = new_integer(pool, json_integer_value(maximum) -
                                        json_is_true(dig(schema, "exclusiveMaximum")));
    json_t *values = new_array(pool);
    if (extreme && !is_among(field->values, extreme) && fits_schema(pool, schema, extreme))
        append(pool, values, extreme);
    return values;
}
