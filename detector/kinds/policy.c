/* Describes the fields of PodDisruptionBudgets. */
#include "kinds/tables.h"

/* clang-format off */
const Shape disruption_budget_shape = OBJECT_WITH_SPEC(
    {"minAvailable", &loose_shape, .flags = FIELD_CHOICE},
    {"maxUnavailable", &loose_shape, .flags = FIELD_CHOICE},
    {"selector", &whole_shape});
/* clang-format on */
