/* A CustomResourceDefinition, with the differences between v1 and v1beta1 smoothed over. */
#ifndef SPECDRIFT_CRD_H
#define SPECDRIFT_CRD_H

#include "crd/schema.h"

typedef struct {
    const char *name;
    bool served;
    bool has_status_subresource;
    bool lacks_schema; /* It needs one, so no server would accept the CRD. */
    const json_t *schema;
    SchemaNode node;
    const json_t *subresources;
    /* Places in the CRD, for patches. `pointer` is NULL for v1beta1's lone spec.version. */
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

/* Fails on what is not a CRD. `title` is what to call it in an error. */
Crd crd_read(Pool *pool, const json_t *json, const char *title);
/* NULL if the CRD does not list it. */
const CrdVersion *crd_version(const Crd *crd, const char *name);
/* Whether a write at this version goes through a webhook on its way to storage. */
bool crd_needs_webhook(const Crd *crd, const CrdVersion *version);

#endif
