/* What every Kubernetes object has: a name, and owners. */
#ifndef SPECDRIFT_OBJECT_H
#define SPECDRIFT_OBJECT_H

#include "base/json.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

/* What is not set is NULL. */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *namespace;
    const char *name;
} Identity;

Identity identity_of(const json_t *object);
/* Fails, calling the object `what`, unless it has an apiVersion, a kind and a name. */
Identity identity_require(Pool *pool, const json_t *object, const char *what);
/* The version does not count, nor a name or namespace that one side leaves out. */
bool identity_matches(Identity identity, const json_t *object);
json_t *identity_json(Pool *pool, Identity identity);

/* By uid where both sides have one, else by kind and name. */
bool is_owned_by(const json_t *object, const json_t *owner);
/* The name of another owner of the same kind, if the object has that instead; else NULL. */
const char *rival_owner(const json_t *object, const json_t *owner);

#endif
