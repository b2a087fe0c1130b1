/* Describes the fields of ConfigMaps and Secrets. */
#include "kinds/tables.h"

/* clang-format off */
static const Shape base64_map = {SHAPE_MAP, COMPARE_MEMBERS, .item = &base64_shape};

const Shape config_map_shape = STRUCT_OF(
    OBJECT_FIELDS, {"data", &text_map_shape}, {"binaryData", &base64_map});

const Shape secret_shape = STRUCT_OF(
    OBJECT_FIELDS,
    {"data", &base64_map, .flags = FIELD_SECRET},
    {"stringData", &text_map_shape, .flags = FIELD_SECRET},
    {"type", &text_shape, "Opaque", FIELD_IMMUTABLE});
/* clang-format on */
