/* Reads a CustomResourceDefinition into one form, whether it is v1 or v1beta1. */
#ifndef SPECDRIFT_CRD_H
#define SPECDRIFT_CRD_H

#include "crd/schema.h"

typedef struct {
    const char *name;
    bool served;
    bool has_status_subresource;
    bool lacks_schema; /* A schema is required but missing, so no server accepts the CRD. */
    const json_t *schema;
    SchemaNode node;
    const json_t *subresources;
    /*
     * JSON Pointers into the CRD, for patches. `pointer` is NULL if a v1beta1 CRD has only
     * spec.version and no list of versions.
     */
    const char *pointer;
    const char *schema_pointer;
    const char *subresources_pointer;
} CrdVersion;

typedef struct {
    const char *name;
    const char *group;
    const char *kind;
    CrdVersion *versions;
    size_t count;
    const CrdVersion *storage;
    bool converts_by_webhook;
} Crd;

/* Fails if the JSON is not a CRD. Errors call the document by `title`. */
Crd crd_read(Pool *pool, const json_t *json, const char *title);
/* NULL if the CRD does not list it. */
const CrdVersion *crd_version(const Crd *crd, const char *name);
/* Whether a write at this version goes through a webhook on its way to storage. */
bool crd_needs_webhook(const Crd *crd, const CrdVersion *version);

#endif
