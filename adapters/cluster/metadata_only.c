/* Asks for PartialObjectMetadata, and gives each answer its real kind back. */
#include "cluster/metadata_only.h"

/* Plain JSON is the fallback, because an aggregated API server may support nothing else. */
#define ACCEPT_AS(kind) "application/json;as=" kind ";g=meta.k8s.io;v=v1,application/json"

const char *accept_for_object(const Target *target)
{
    return target->metadata_only ? ACCEPT_AS("PartialObjectMetadata") : "application/json";
}

const char *accept_for_list(const Target *target)
{
    return target->metadata_only ? ACCEPT_AS("PartialObjectMetadataList") : "application/json";
}

json_t *metadata_only_view(const Target *target, json_t *object)
{
    json_t *metadata = dig(object, "metadata");
    /* `kubectl apply` copies a Secret's data into this annotation. */
    if (same_text(target->kind, "Secret"))
        json_object_del(dig(metadata, "annotations"),
                        "kubectl.kubernetes.io/last-applied-configuration");
    return json_pack("{s:s, s:s*, s:O*}", "apiVersion", target->api_version, "kind", target->kind,
                     "metadata", metadata);
}

bool deliver_object(const Target *target, const RawObject *object, ObjectHandler handle,
                    void *context, Failure *failure)
{
    if (!target->metadata_only)
        return handle(object, context, failure);
    /* The JSON text has the kind PartialObjectMetadata, so it is rebuilt with the real one. */
    json_t *partial = raw_object_parse(object, true, failure);
    if (!partial)
        return false;
    json_t *renamed = metadata_only_view(target, partial);
    bool ok = raw_object_of(renamed, handle, context, failure);
    json_decref(renamed);
    json_decref(partial);
    return ok;
}
