/* Describes the fields of webhook configurations and admission policies. */
#include "kinds/tables.h"

/* Older manifests hold an encoded line break where a CA injector is to write the bundle. */
static Value drop_placeholder_bundle(Pool *pool, DesiredObject object, Value config)
{
    (void)object;
    bool is_placeholder = value_equal(value_select(pool, config, "caBundle"), value_text("Cg=="));
    return is_placeholder ? value_with(pool, config, "caBundle", NULL_VALUE) : config;
}

/* clang-format off */
const Shape service_reference_shape = STRUCT_OF({"port", &integer_shape, "443"});

/* A CA injector, or the webhook's own server, fills in the bundle. */
const Shape client_config_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .add_implied = drop_placeholder_bundle,
    FIELDS({"service", &service_reference_shape, .flags = FIELD_CHOICE},
           {"url", &text_shape, .flags = FIELD_CHOICE},
           {"caBundle", &base64_shape, .flags = FIELD_ASSIGNED})};

static const Shape rules = LIST_OF(&(const Shape)STRUCT_OF({"scope", &text_shape, "*"}));
static const Shape conditions = KEYED_BY("name", &loose_shape);

/* An absent selector becomes an empty one, which matches everything. */
#define MATCH_FIELDS                                                                               \
    {"matchPolicy", &text_shape, "Equivalent"},                                                    \
    {"namespaceSelector", &whole_shape, .flags = FIELD_OMITS_EMPTY},                               \
    {"objectSelector", &whole_shape}

static const Shape webhook = STRUCT_OF(
    MATCH_FIELDS,
    {"clientConfig", &client_config_shape},
    {"rules", &rules},
    {"matchConditions", &conditions},
    {"failurePolicy", &text_shape, "Fail"},
    {"timeoutSeconds", &integer_shape, "10"},
    {"reinvocationPolicy", &text_shape, "Never"});

const Shape webhook_configuration_shape = STRUCT_OF(
    {"webhooks", &(const Shape)KEYED_BY("name", &webhook)}, OBJECT_FIELDS);

static const Shape matched_resources = WHOLE_OF(
    MATCH_FIELDS, {"resourceRules", &rules}, {"excludeResourceRules", &rules});

/* A variable can use only those before it. */
static const Shape variables = {
    SHAPE_KEYED, COMPARE_ENTRIES, .item = &whole_shape, KEYS("name"), .ordered = true};

const Shape admission_policy_shape = OBJECT_WITH_SPEC(
    {"paramKind", &whole_shape},
    {"matchConstraints", &matched_resources},
    {"matchConditions", &conditions},
    {"variables", &variables},
    {"failurePolicy", &text_shape, "Fail"});

/* The server refuses Deny beside Warn, so the actions are replaced together. */
const Shape admission_binding_shape = OBJECT_WITH_SPEC(
    {"paramRef", &whole_shape},
    {"matchResources", &matched_resources},
    {"validationActions", &unordered_texts_shape});
/* clang-format on */
