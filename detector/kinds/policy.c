/* Describes the fields of PodDisruptionBudgets, ResourceQuotas and LimitRanges. */
#include "kinds/tables.h"

/* For containers, the default limit falls back on the maximum, and the request on that limit. */
static Value add_container_defaults(Pool *pool, DesiredObject object, Value limit)
{
    (void)object;
    if (!value_equal(value_select(pool, limit, "type"), value_text("Container")))
        return limit;
    limit = with_entries_copied(pool, limit, "max", "default");
    limit = with_entries_copied(pool, limit, "default", "defaultRequest");
    return with_entries_copied(pool, limit, "min", "defaultRequest");
}

/* clang-format off */
const Shape disruption_budget_shape = OBJECT_WITH_SPEC(
    {"minAvailable", &loose_shape, .flags = FIELD_CHOICE},
    {"maxUnavailable", &loose_shape, .flags = FIELD_CHOICE},
    {"selector", &whole_shape});

const Shape quota_shape = OBJECT_WITH_SPEC(
    {"hard", &resource_list_shape},
    {"scopes", &unordered_texts_shape, .flags = FIELD_IMMUTABLE},
    {"scopeSelector", &whole_shape});

static const Shape limit = {
    SHAPE_STRUCT, COMPARE_MEMBERS, .add_implied = add_container_defaults,
    FIELDS({"max", &resource_list_shape},
           {"min", &resource_list_shape},
           {"default", &resource_list_shape},
           {"defaultRequest", &resource_list_shape},
           {"maxLimitRequestRatio", &resource_list_shape})};

const Shape limit_range_shape = OBJECT_WITH_SPEC(
    {"limits", &(const Shape)UNORDERED_LIST_OF(&limit)});
/* clang-format on */
