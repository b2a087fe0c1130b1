/*
 * Turns an OpenAPI schema into shapes. A CRD can be megabytes long, so a field's shape is made only
 * when a comparison reaches it.
 */
#include "kinds/custom.h"

#include "base/names.h"
#include "crd/schema.h"
#include "kinds/tables.h"

typedef struct {
    Pool *pool;
    const Shape *unknown; /* The shape of a value that the schema says nothing about. */
    bool prunes;          /* Whether the server drops the fields that the schema lacks. */
} Source;

struct SchemaFields {
    Source source;
    const json_t *schema;
    Names names; /* Gives the index in `made` of each field that was asked for. */
    const Field **made;
    size_t count;
};

static const Shape stored_integer = {SHAPE_INTEGER, COMPARE_WHOLE, .keeps_empty = true};

static const Shape *shape_of_schema(Source source, const json_t *schema, int depth);

static bool has_flag(const json_t *schema, const char *flag)
{
    return json_is_true(field_of(schema, flag));
}

/* A CRD has no type for a quantity, but the generators all give it a pattern with its suffixes. */
static bool is_quantity(const json_t *schema)
{
    return has_flag(schema, "x-kubernetes-int-or-string") &&
           strstr(text_at(schema, "pattern"), "[KMGTPE]i");
}

static bool is_immutable(const json_t *schema)
{
    static const char *const spellings[] = {"self == oldSelf", "oldSelf == self", "self==oldSelf",
                                            NULL};
    const json_t *rule;
    EACH_ITEM (rule, field_of(schema, VALIDATION_RULES))
        if (is_one_of(text_at(rule, "rule"), spellings))
            return true;
    return false;
}

/* NULL unless the schema names at least one key, and nothing but names. */
static const char *const *list_keys(Pool *pool, const json_t *schema)
{
    const json_t *names = field_of(schema, LIST_KEYS);
    const char **keys = NEW_ARRAY(pool, const char *, json_array_size(names) + 1);
    const json_t *name;
    EACH_ITEM (name, names)
        if (!(keys[name_index] = json_string_value(name)))
            return NULL;
    return keys[0] ? keys : NULL;
}

static Shape list_shape(Source source, const json_t *schema, int depth)
{
    const char *type = dig_text(schema, LIST_TYPE);
    const json_t *items = field_of(schema, "items");
    source.prunes &= !has_flag(schema, PRESERVE_UNKNOWN_FIELDS);
    Shape list = {SHAPE_KEYED,
                  COMPARE_ENTRIES,
                  .item = shape_of_schema(source, items, depth + 1),
                  .keys = same_text(type, "map") ? list_keys(source.pool, schema) : NULL,
                  .is_set = same_text(type, "set"),
                  .has_optional_keys = true,
                  .has_immutable_items = is_immutable(items)};
    bool holds_scalars = !schema_has_type(items, "object") && !schema_has_type(items, "array");
    if (list.keys || (list.is_set && holds_scalars))
        return list;
    return (Shape){
        SHAPE_LIST,    COMPARE_WHOLE,         .item = list.item,
        .whole = true, .is_set = list.is_set, .may_be_shared = !same_text(type, "atomic")};
}

static struct SchemaFields *fields_of_schema(Source source, const json_t *schema)
{
    size_t count = json_object_size(field_of(schema, "properties"));
    struct SchemaFields *fields = NEW(source.pool, struct SchemaFields);
    *fields = (struct SchemaFields){source, schema, names_new(source.pool, count),
                                    NEW_ARRAY(source.pool, const Field *, count)};
    return fields;
}

static Shape object_shape(Source source, const json_t *schema, int depth)
{
    static const Field embedded[] = {
        {"apiVersion", &text_shape}, {"kind", &text_shape}, {"metadata", &loose_shape}, {0}};
    const json_t *others = field_of(schema, "additionalProperties");
    bool prunes = source.prunes && !others && !has_flag(schema, PRESERVE_UNKNOWN_FIELDS);
    bool is_atomic = same_text(dig_text(schema, "x-kubernetes-map-type"), "atomic");
    bool is_typed = schema_has_type(schema, "object");
    return (Shape){is_typed ? SHAPE_STRUCT : SHAPE_LOOSE,
                   is_atomic  ? COMPARE_WHOLE
                   : is_typed ? COMPARE_MEMBERS
                              : COMPARE_BY_STRUCTURE,
                   .fields = has_flag(schema, EMBEDDED_RESOURCE) ? embedded : NULL,
                   .item = prunes ? &undeclared_shape : shape_of_schema(source, others, depth + 1),
                   .schema_fields = fields_of_schema(source, schema),
                   .whole = is_atomic,
                   .has_immutable_items = is_immutable(others)};
}

static const Shape *shape_of_schema(Source source, const json_t *schema, int depth)
{
    bool is_list = schema_has_type(schema, "array");
    if (is_quantity(schema))
        return &quantity_shape;
    if (schema_has_type(schema, "integer"))
        return &stored_integer;
    if (depth > MAX_NESTING ||
        !(is_list || schema_has_type(schema, "object") || field_of(schema, "properties")))
        return source.unknown;
    Shape *shape = NEW(source.pool, Shape);
    *shape = (is_list ? list_shape : object_shape)(source, schema, depth);
    shape->keeps_empty = source.unknown->keeps_empty;
    return shape;
}

const Field *custom_field(struct SchemaFields *fields, const char *name)
{
    size_t index = names_get(fields->names, name);
    if (index != NOWHERE)
        return fields->made[index];
    const json_t *schema = field_of(field_of(fields->schema, "properties"), name);
    if (!schema)
        return NULL;
    Pool *pool = fields->source.pool;
    Field *field = NEW(pool, Field);
    *field =
        (Field){copy_bytes(pool, name, strlen(name)), shape_of_schema(fields->source, schema, 0),
                .flags = is_immutable(schema) ? FIELD_IMMUTABLE_WHILE_SET : 0,
                .default_json = field_of(schema, "default")};
    names_set(fields->names, field->name, fields->count);
    return fields->made[fields->count++] = field;
}

static Shape *root_shape(Source source, const json_t *schema)
{
    static const Field every_object[] = {OBJECT_FIELDS, {0}};
    Shape *shape = NEW(source.pool, Shape);
    *shape = (Shape){SHAPE_STRUCT, COMPARE_MEMBERS, every_object,
                     .item = object_shape(source, schema, 0).item,
                     .schema_fields = fields_of_schema(source, schema)};
    return shape;
}

/* A v1beta1 CRD may have one schema for all versions. */
static const json_t *schema_of_version(const json_t *crd, const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    const json_t *version;
    EACH_ITEM (version, dig(crd, "spec.versions"))
        if (slash && same_text(dig_text(version, "name"), slash + 1) && field_of(version, "schema"))
            return dig(version, "schema.openAPIV3Schema");
    return dig(crd, "spec.validation.openAPIV3Schema");
}

static bool prunes_unknown_fields(const json_t *crd)
{
    const json_t *preserves = dig(crd, "spec.preserveUnknownFields");
    return preserves ? json_is_false(preserves)
                     : !same_text(dig_text(crd, "apiVersion"), "apiextensions.k8s.io/v1beta1");
}

const Shape *shape_from_crds(Pool *pool, Identity identity, const json_t *crds, const json_t *live)
{
    bool has_other_versions = false;
    const json_t *crd;
    EACH_ITEM (crd, crds) {
        const char *group = dig_text(crd, "spec.group");
        const char *kind = dig_text(crd, "spec.names.kind");
        if (!group || !kind)
            pool_fail(pool, "crds[%zu]: a CRD needs spec.group and spec.names.kind", crd_index);
        bool is_it = same_text(kind, identity.kind) &&
                     same_text(group, group_of(pool, identity.api_version));
        const json_t *schema = is_it ? schema_of_version(crd, identity.api_version) : NULL;
        if (json_is_object(schema))
            return root_shape((Source){pool, &schemaless_shape, prunes_unknown_fields(crd)},
                              schema);
        has_other_versions |= is_it;
    }
    if (!has_other_versions)
        return NULL;
    Shape *shape = shape_from_managed_fields(pool, identity, live, false);
    shape->lacks_crd_version = true;
    return shape;
}

Shape *shape_from_managed_fields(Pool *pool, Identity identity, const json_t *live,
                                 bool is_built_in)
{
    Shape *shape = root_shape((Source){pool, is_built_in ? &loose_shape : &schemaless_shape, false},
                              schema_from_managed_fields(pool, identity, live));
    shape->lacks_crd = !is_built_in;
    return shape;
}
