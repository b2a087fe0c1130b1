/* Declares the macros and shapes that the files of this folder build their tables from. */
#ifndef SPECDRIFT_TABLES_H
#define SPECDRIFT_TABLES_H

#include "kinds/shape.h"

/* These are the shapes of whole objects, which kinds.c lists. */
extern const Shape deployment_shape, daemon_set_shape, stateful_set_shape, job_shape,
    cron_job_shape, service_shape, ingress_shape, route_shape, network_policy_shape,
    config_map_shape, secret_shape, claim_shape, disruption_budget_shape, autoscaler_shape;

extern const Shape ignored_shape, metadata_shape;

/* Parses JSON text, for a computed default that is a list or a map. */
Value json_default(Pool *pool, const char *json);

/* clang-format off */
#define FIELDS(...) .fields = (const Field[]){__VA_ARGS__, {0}}
/* A struct that is compared field by field. */
#define STRUCT_OF(...) {SHAPE_STRUCT, COMPARE_MEMBERS, FIELDS(__VA_ARGS__)}
/* A struct, and a list, that are compared and replaced as one value. */
#define WHOLE_OF(...) {SHAPE_STRUCT, COMPARE_WHOLE, FIELDS(__VA_ARGS__), .whole = true}
#define LIST_OF(shape) {SHAPE_LIST, COMPARE_WHOLE, .item = (shape), .whole = true}
/* A list whose entries are paired by the field `first`. */
#define KEYED_BY(first, shape) {SHAPE_KEYED, COMPARE_ENTRIES, .item = (shape), .key = (first)}

/* Only the labels and annotations of an object's metadata are compared. */
#define METADATA(label_flags)                                                                      \
    {SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true, .item = &ignored_shape,            \
     FIELDS({"labels", &metadata_map_shape, .flags = (label_flags)},                               \
            {"annotations", &metadata_map_shape})}

#define IGNORED_FIELDS                                                                             \
    {"apiVersion", &ignored_shape}, {"kind", &ignored_shape}, {"status", &ignored_shape}
#define OBJECT_FIELDS {"metadata", &metadata_shape}, IGNORED_FIELDS
#define SPEC_OF(...)                                                                               \
    {SHAPE_STRUCT, COMPARE_MEMBERS, .only_groups_fields = true, FIELDS(__VA_ARGS__)}
#define OBJECT_WITH_SPEC(...) STRUCT_OF({"spec", &(const Shape)SPEC_OF(__VA_ARGS__)}, OBJECT_FIELDS)
/* clang-format on */

#endif
