/* Describes the kinds that configure the API server: CRDs, APIServices and flow control. */
#include "kinds/tables.h"

static Value default_singular(Pool *pool, const DefaultInput *input)
{
    const char *kind = sibling_text(input, "kind");
    char *name = copy_bytes(pool, kind, strlen(kind));
    for (char *c = name; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    return value_text(name);
}

static Value default_list_kind(Pool *pool, const DefaultInput *input)
{
    return value_text(format_text(pool, "%sList", sibling_text(input, "kind")));
}

/* clang-format off */
#define KEPT(name) {name, &schemaless_shape}

/* In a schema, "default: false" and "minimum: 0" say something, and "nullable: false" does not. */
static const Shape schema = {
    SHAPE_LOOSE, COMPARE_BY_STRUCTURE,
    FIELDS({"properties", &(const Shape)MAP_OF(&schema)},
           {"items", &schema},
           {"additionalProperties", &schema, .flags = FIELD_KEEPS_ZERO},
           KEPT("default"), KEPT("example"), KEPT("minimum"), KEPT("maximum"), KEPT("maxLength"),
           KEPT("maxItems"), KEPT("maxProperties"))};

static const Shape version = STRUCT_OF(
    {"schema", &(const Shape)STRUCT_OF({"openAPIV3Schema", &schema})},
    {"subresources", &(const Shape)STRUCT_OF({"status", &loose_shape, .flags = FIELD_KEEPS_ZERO})});

const Shape definition_shape = OBJECT_WITH_SPEC(
    {"group", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE},
    {"scope", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE},
    {"names", &(const Shape)STRUCT_OF(
        {"kind", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE},
        {"plural", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE},
        {"singular", &text_shape, .compute_default = default_singular},
        {"listKind", &text_shape, .compute_default = default_list_kind})},
    {"versions", &(const Shape)LIST_OF(&version)},
    {"conversion", &(const Shape)STRUCT_OF(
        {"strategy", &text_shape, "None"},
        {"webhook", &(const Shape)STRUCT_OF({"clientConfig", &client_config_shape})})});

const Shape api_service_shape = OBJECT_WITH_SPEC(
    {"service", &service_reference_shape},
    {"caBundle", &base64_shape, .flags = FIELD_ASSIGNED});

static const Shape flow_rule = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .item = &unordered_texts_shape,
    FIELDS({"clusterScope", &boolean_shape})};
static const Shape flow_rules = LIST_OF(&flow_rule);

const Shape flow_schema_shape = OBJECT_WITH_SPEC(
    {"matchingPrecedence", &integer_shape, "1000"},
    {"rules", &(const Shape)LIST_OF(&(const Shape)STRUCT_OF(
        {"resourceRules", &flow_rules}, {"nonResourceRules", &flow_rules}))});

static const Shape queuing = STRUCT_OF(
    {"queues", &integer_shape, "64"},
    {"handSize", &integer_shape, "8"},
    {"queueLengthLimit", &integer_shape, "50"});

const Shape priority_level_shape = OBJECT_WITH_SPEC(
    {"limited", &(const Shape)STRUCT_OF(
        {"nominalConcurrencyShares", &integer_shape, "30", FIELD_KEEPS_ZERO},
        {"borrowingLimitPercent", &integer_shape, .flags = FIELD_KEEPS_ZERO},
        {"limitResponse", &(const Shape)STRUCT_OF({"queuing", &queuing})})});
/* clang-format on */
