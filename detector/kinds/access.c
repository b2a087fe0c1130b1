/* Describes the fields of ServiceAccounts, roles, role bindings and certificate requests. */
#include "kinds/tables.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"

/* Kubernetes before 1.24 adds NAME-token-xxxxx, and OpenShift adds NAME-dockercfg-xxxxx. */
static bool is_generated_secret(const json_t *account, const json_t *reference)
{
    const char *prefix = text_at(account, "metadata.name");
    const char *name = text_at(reference, "name");
    const char *rest = starts_with(name, prefix) ? name + strlen(prefix) : "";
    return (starts_with(rest, "-token-") && strlen(rest) == strlen("-token-xxxxx")) ||
           (starts_with(rest, "-dockercfg-") && strlen(rest) == strlen("-dockercfg-xxxxx"));
}

/* The control plane overwrites the rules of an aggregated role, whatever they were. */
static Value accept_aggregated_rules(Pool *pool, DesiredObject object, Value role)
{
    (void)object;
    const Value *rule = value_member(role, "aggregationRule");
    return rule && !is_unset(*rule) ? value_with(pool, role, "rules", (Value){.kind = VALUE_ANY})
                                    : role;
}

static Value default_subject_group(Pool *pool, const DefaultInput *input)
{
    (void)pool;
    bool is_account = same_text(sibling_text(input, "kind"), "ServiceAccount");
    return is_account ? NULL_VALUE : value_text(RBAC_GROUP);
}

/* clang-format off */
#define SECRET_REFERENCES                                                                          \
    SHAPE_KEYED, COMPARE_ENTRIES, .item = &whole_shape, KEYS("name"), .skips_keyless = true,       \
    .is_injected = is_generated_secret

const Shape service_account_shape = STRUCT_OF(
    {"secrets", &(const Shape){SECRET_REFERENCES}},
    {"imagePullSecrets", &(const Shape){SECRET_REFERENCES, .has_one_manager = true}},
    OBJECT_FIELDS);

/* Rules only ever allow, so no order in them matters. */
static const Shape rule = {SHAPE_STRUCT, COMPARE_MEMBERS, .item = &unordered_texts_shape};

const Shape role_shape = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .add_implied = accept_aggregated_rules,
    FIELDS({"rules", &(const Shape)UNORDERED_LIST_OF(&rule)}, OBJECT_FIELDS)};

static const Shape subject = STRUCT_OF(
    {"apiGroup", &text_shape, .compute_default = default_subject_group});

const Shape role_binding_shape = STRUCT_OF(
    {"roleRef", &(const Shape)WHOLE_OF({"apiGroup", &text_shape, RBAC_GROUP}),
     .flags = FIELD_IMMUTABLE},
    {"subjects", &(const Shape)UNORDERED_LIST_OF(&subject)},
    OBJECT_FIELDS);

/* The server records who asked, whatever the request says. */
const Shape signing_request_shape = STRUCT_OF(
    {"spec", &(const Shape)SPEC_OF({"request", &base64_shape},
                                   {"username", &ignored_shape}, {"uid", &ignored_shape},
                                   {"groups", &ignored_shape}, {"extra", &ignored_shape}),
     .flags = FIELD_IMMUTABLE},
    OBJECT_FIELDS);

const Shape trust_bundle_shape = OBJECT_WITH_SPEC(
    {"signerName", &text_shape, .flags = FIELD_IMMUTABLE});
/* clang-format on */
