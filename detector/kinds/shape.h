/* What is known of Kubernetes' kinds: each place's type, comparator and default. */
#ifndef SPECDRIFT_SHAPE_H
#define SPECDRIFT_SHAPE_H

#include "expression/value.h"

typedef struct Comparison Comparison;
typedef struct Place Place;

typedef enum {
    SHAPE_LOOSE, /* Whatever the value is. */
    SHAPE_TEXT,
    SHAPE_INTEGER,
    SHAPE_BOOLEAN,
    SHAPE_QUANTITY,
    SHAPE_STRUCT,
    SHAPE_MAP,   /* Users choose the keys. */
    SHAPE_KEYED, /* A list whose entries pair by key. */
    SHAPE_LIST,
} ShapeKind;

enum {
    FIELD_IGNORED = 1 << 0,
    FIELD_IMMUTABLE = 1 << 1, /* Changing it means making the object anew. */
    FIELD_PINNED = 1 << 2,    /* Immutable, on an object that holds data. */
    FIELD_CHOICE = 1 << 3,    /* One of a struct's alternatives. */
    FIELD_ASSIGNED = 1 << 4,  /* The cluster fills it in, and it cannot be taken out again. */
    FIELD_ADMITTED = 1 << 5,  /* The cluster may fill it in, under no manager's name. */
    FIELD_OMITS_EMPTY = 1 << 6,
    FIELD_SECRET = 1 << 7,
};

typedef struct Field {
    const char *name;
    const struct Shape *shape;
    const char *default_value; /* The server's default, as text. */
    unsigned flags;
    Value (*compute_default)(Pool *pool, const Place *place);
} Field;

typedef struct Shape {
    ShapeKind kind;
    void (*compare)(Comparison *comparison, const Place *place);
    const Field *fields;      /* Ends with an empty row. */
    const struct Shape *item; /* Of items, of a map's values, or of a struct's other fields. */
    const char *key;
    const char *second_key;
    const char *default_choice; /* The alternative that holds when none is set. */
    bool only_choices;          /* Every field that is not listed is an alternative. */
    bool whole;                 /* One manager owns all of it, so it is replaced whole. */
    bool ordered;
    bool is_set;
    bool skips_keyless; /* An entry with no key is stored, and means nothing. */
    bool keeps_empty;   /* No schema drops a zero or an empty value. */
    bool transparent;   /* Never reported whole: it only holds other things. */
} Shape;

/* The shape of a whole object. */
const Shape *shape_of_kind(const char *api_version, const char *kind);
bool is_workload_kind(const char *kind);
const Field *shape_field(const Shape *shape, const char *name);
bool shape_has_choices(const Shape *shape);
/* Whether it is a map of names that users choose. `name` is that of its field, or NULL. */
bool holds_users_keys(const Shape *shape, const char *name);
/* Whether the server tells false, 0, "" or {} from absent in a field of this name. */
bool keeps_zero(const char *name);

extern const Shape loose_shape, schemaless_shape, text_shape, integer_shape, boolean_shape,
    quantity_shape, rounded_quantity_shape, image_shape, base64_shape, whole_shape, text_list_shape,
    text_map_shape, whole_text_map_shape, metadata_map_shape, pod_labels_shape, resources_shape,
    resource_list_shape, claim_spec_shape, pod_template_shape, pod_spec_shape, env_var_shape,
    volume_shape, mount_shape;

/* Rows for the tables. */
#define FIELDS(...)                                                                                \
    .fields = (const Field[])                                                                      \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }
#define STRUCT_OF(...)                                                                             \
    {                                                                                              \
        SHAPE_STRUCT, compare_members, FIELDS(__VA_ARGS__)                                         \
    }
#define WHOLE_OF(...)                                                                              \
    {                                                                                              \
        SHAPE_STRUCT, compare_whole, FIELDS(__VA_ARGS__), .whole = true                            \
    }
#define LIST_OF(shape)                                                                             \
    {                                                                                              \
        SHAPE_LIST, compare_whole, .item = (shape), .whole = true                                  \
    }
#define KEYED_BY(first, shape)                                                                     \
    {                                                                                              \
        SHAPE_KEYED, compare_entries, .item = (shape), .key = (first)                              \
    }

#endif
