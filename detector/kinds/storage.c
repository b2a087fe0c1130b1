/* Describes the fields of PersistentVolumeClaims. */
#include "kinds/tables.h"

/* clang-format off */
static const Shape claim_requests = {
    SHAPE_MAP, COMPARE_MEMBERS, .item = &rounded_quantity_shape,
    FIELDS({"storage", &(const Shape){SHAPE_QUANTITY, COMPARE_CLAIM_SIZE}})};

const Shape claim_shape = OBJECT_WITH_SPEC(
    {"resources", &(const Shape)STRUCT_OF(
        {"requests", &claim_requests},
        {"limits", &resource_list_shape, .flags = FIELD_IMMUTABLE_STORAGE})},
    {"accessModes", &text_list_shape, .flags = FIELD_IMMUTABLE_STORAGE},
    {"volumeMode", &text_shape, "Filesystem", FIELD_IMMUTABLE_STORAGE},
    {"storageClassName", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED},
    {"volumeName", &text_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED},
    {"selector", &whole_shape, .flags = FIELD_IMMUTABLE_STORAGE},
    {"dataSource", &whole_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED},
    {"dataSourceRef", &whole_shape, .flags = FIELD_IMMUTABLE_STORAGE | FIELD_ASSIGNED});
/* clang-format on */
