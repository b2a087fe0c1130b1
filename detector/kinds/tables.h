/* Declares the macros and shapes that the files of this folder build their tables from. */
#ifndef SPECDRIFT_TABLES_H
#define SPECDRIFT_TABLES_H

#include "kinds/shape.h"

/* These are the shapes of whole objects, which kinds.c lists. */
extern const Shape deployment_shape, daemon_set_shape, stateful_set_shape, job_shape,
    cron_job_shape, service_shape, ingress_shape, route_shape, network_policy_shape,
    config_map_shape, secret_shape, claim_shape, disruption_budget_shape, autoscaler_shape,
    replica_set_shape, replication_controller_shape, controller_revision_shape, pod_shape,
    pod_template_object_shape, service_account_shape, role_shape, role_binding_shape,
    signing_request_shape, trust_bundle_shape, webhook_configuration_shape, admission_policy_shape,
    admission_binding_shape, definition_shape, api_service_shape, flow_schema_shape,
    priority_level_shape, quota_shape, limit_range_shape, namespace_shape, node_shape,
    priority_class_shape, runtime_class_shape, endpoints_shape, endpoint_slice_shape,
    ingress_class_shape, immutable_spec_shape, persistent_volume_shape, storage_class_shape,
    attributes_class_shape, csi_driver_shape, csi_node_shape, storage_capacity_shape,
    attachment_shape, device_class_shape, resource_claim_shape, resource_claim_template_shape,
    resource_slice_shape;

/* These are parts that several files share. */
extern const Shape ignored_shape, metadata_shape, text_set_shape, unordered_texts_shape,
    client_config_shape, service_reference_shape, iscsi_shape, rbd_shape, azure_disk_shape,
    scale_io_shape;

/* Parses JSON text, for a computed default that is a list or a map. */
Value json_default(Pool *pool, const char *json);
/* Gives a field of the parent as text: the desired one if it is stated, else the live one. */
const char *sibling_text(const DefaultInput *input, const char *key);
/* Gives `map` with each entry of its member `from` copied to its member `to`, if that lacks it. */
Value with_entries_copied(Pool *pool, Value map, const char *from, const char *to);

/* clang-format off */
#define FIELDS(...) .fields = (const Field[]){__VA_ARGS__, {0}}
/* A struct that is compared field by field. */
#define STRUCT_OF(...) {SHAPE_STRUCT, COMPARE_MEMBERS, FIELDS(__VA_ARGS__)}
/* A struct, and a list, that are compared and replaced as one value. */
#define WHOLE_OF(...) {SHAPE_STRUCT, COMPARE_WHOLE, FIELDS(__VA_ARGS__), .whole = true}
#define LIST_OF(shape) {SHAPE_LIST, COMPARE_WHOLE, .item = (shape), .whole = true}
/* The same for a list whose order means nothing. */
#define UNORDERED_LIST_OF(shape)                                                                   \
    {SHAPE_LIST, COMPARE_WHOLE, .item = (shape), .whole = true, .is_set = true}
#define MAP_OF(shape) {SHAPE_MAP, COMPARE_MEMBERS, .item = (shape)}
#define KEYS(...) .keys = (const char *const[]){__VA_ARGS__, NULL}
/* A list whose entries are paired by one field. */
#define KEYED_BY(key, shape) {SHAPE_KEYED, COMPARE_ENTRIES, .item = (shape), KEYS(key)}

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
