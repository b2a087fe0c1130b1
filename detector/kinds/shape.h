/* Describes Kubernetes kinds as trees of shapes: each field's type, comparator and default. */
#ifndef SPECDRIFT_SHAPE_H
#define SPECDRIFT_SHAPE_H

#include "base/object.h"
#include "expression/value.h"

typedef enum {
    SHAPE_LOOSE, /* The value may have any type. */
    SHAPE_TEXT,
    SHAPE_INTEGER,
    SHAPE_BOOLEAN,
    SHAPE_QUANTITY,
    SHAPE_STRUCT,
    SHAPE_MAP,   /* A map whose keys users choose, such as labels. */
    SHAPE_KEYED, /* A list whose entries are paired by a key, as containers are by name. */
    SHAPE_LIST,
} ShapeKind;

/* A table in compare/comparators.c gives the function for each of these. */
typedef enum {
    COMPARE_NONE, /* The field is never compared. */
    COMPARE_WHOLE,
    COMPARE_MEMBERS,
    COMPARE_ENTRIES,
    COMPARE_ENV,
    COMPARE_STRATEGY,
    COMPARE_CLAIM_SIZE,
    COMPARE_BY_STRUCTURE,
} Comparator;

enum {
    FIELD_IGNORED = 1 << 0,
    /* To change it, the object must be deleted and created again. */
    FIELD_IMMUTABLE = 1 << 1,
    /* It is immutable, and recreating the object would lose data, so a person must act. */
    FIELD_IMMUTABLE_STORAGE = 1 << 2,
    /* It is one of several fields that exclude each other, like a probe's httpGet and exec. */
    FIELD_CHOICE = 1 << 3,
    /* The cluster fills it in, like a nodePort, and it cannot be removed afterwards. */
    FIELD_ASSIGNED = 1 << 4,
    /* Admission may fill it in, like an ingressClassName, and no field manager then owns it. */
    FIELD_SET_BY_ADMISSION = 1 << 5,
    /* An empty value equals an absent one here, even though keeps_zero() lists the name. */
    FIELD_OMITS_EMPTY = 1 << 6,
    FIELD_SECRET = 1 << 7,
    /* The server stores false, 0, "" or {} here, although keeps_zero() does not list the name. */
    FIELD_KEEPS_ZERO = 1 << 8,
    /* Everything in it is immutable except the containers' images, as in a Pod's spec. */
    FIELD_IMMUTABLE_EXCEPT_IMAGES = 1 << 9,
    /* It may be added or removed, but its value cannot change. */
    FIELD_IMMUTABLE_WHILE_SET = 1 << 10,
};

/* What a computed default may depend on. The parent is the struct that holds the field. */
typedef struct {
    const Value *parent_desired; /* NULL if the desired object does not mention the parent. */
    const json_t *parent_live;
    const char *parent_key;
    bool parent_is_complete; /* A field that `parent_desired` lacks is meant to be unset. */
    const json_t *live;      /* The field's own live value, or NULL. */
    const char *kind;        /* The kind of the whole object. */
    const json_t *object;    /* The whole live object. */
} DefaultInput;

typedef struct {
    const char *kind;
    bool is_complete; /* A field that it lacks is meant to be unset. */
} DesiredObject;

typedef struct Field {
    const char *name;
    const struct Shape *shape;
    const char *default_value; /* The server's default, as text. */
    unsigned flags;
    /* Gives a default that depends on other fields, or that is not a scalar. */
    Value (*compute_default)(Pool *pool, const DefaultInput *input);
    const json_t *default_json; /* The default that a CRD gives. */
} Field;

typedef struct Shape {
    ShapeKind kind;
    Comparator comparator;
    const Field
        *fields; /* Ends with an empty row. If there are choices, see shape_has_choices(). */
    /* The shape of a list's items, of a map's values, or of the fields that a struct leaves out. */
    const struct Shape *item;
    /*
     * The fields that identify an entry of a keyed list, ending with NULL. A keyed list that has
     * none is a set of scalars, each of which is its own key.
     */
    const char *const *keys;
    /* Gives a desired map with what the server would infer from it. */
    Value (*add_implied)(Pool *pool, DesiredObject object, Value desired);
    /* Whether the cluster itself added this item to the list, which is then never drift. */
    bool (*is_injected)(const json_t *object, const json_t *item);
    struct SchemaFields *schema_fields; /* Further fields, which custom.c makes on demand. */
    const char *default_choice; /* The FIELD_CHOICE that the server assumes when none is set. */
    bool only_choices;          /* Every field that is not listed counts as a FIELD_CHOICE. */
    bool whole;                 /* One field manager owns all of it, so it is replaced whole. */
    bool ordered;               /* The order of this keyed list matters. */
    bool is_set;                /* The order of this plain list does not matter. */
    bool skips_keyless;         /* The server stores an entry with no key, but it has no effect. */
    bool has_optional_keys;     /* A field of its key may have a default that we do not know. */
    bool keeps_empty;           /* The server stores zeros and empty values as they are given. */
    bool only_groups_fields;    /* Like `spec`, it is never a finding itself; its fields are. */
    bool holds_ports;           /* Its entries may not share a name or a host port. */
    bool has_one_manager;       /* We pair this list's entries, but the server owns it whole. */
    bool may_be_shared;         /* Nothing tells whether others add to this list, or how. */
    bool has_immutable_items;   /* Whatever has the shape `item` is FIELD_IMMUTABLE_WHILE_SET. */
    bool lacks_crd;             /* It is a whole custom object whose defaults are unknown. */
    bool lacks_crd_version;     /* The same, although a CRD was given for its other versions. */
} Shape;

/*
 * Gives the shape of a whole object. For a kind that has no table, it comes from the kind's CRD in
 * the array `crds`, or else from the managedFields of `live`. Either may be NULL.
 */
const Shape *shape_of_object(Pool *pool, Identity identity, const json_t *crds, const json_t *live);
/* Whether the kinds of this apiVersion come from CRDs, and are not built into the server. */
bool is_custom_group(const char *api_version);
bool is_workload_kind(const char *kind);
/* Those, and the other kinds that start pods for as long as they exist. */
bool keeps_running_pods(const char *kind);
const Field *shape_field(const Shape *shape, const char *name);
/* This looks at `only_choices` and the first field alone, so list a FIELD_CHOICE first. */
bool shape_has_choices(const Shape *shape);
/* Whether it is a map whose keys users choose. `name` is the name of its field, or NULL. */
bool holds_users_keys(const Shape *shape, const char *name);
/* Whether the server stores false, 0, "" or {} in a field of this name instead of dropping it. */
bool keeps_zero(const char *name);

extern const Shape loose_shape, schemaless_shape, text_shape, integer_shape, boolean_shape,
    quantity_shape, rounded_quantity_shape, image_shape, base64_shape, whole_shape, text_list_shape,
    text_map_shape, whole_text_map_shape, metadata_map_shape, pod_labels_shape, resources_shape,
    resource_list_shape, claim_spec_shape, pod_template_shape, pod_spec_shape, env_var_shape,
    volume_shape, mount_shape, undeclared_shape;

#endif
