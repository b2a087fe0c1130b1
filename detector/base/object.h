/* Reads what every Kubernetes object has: its identity and its owners. */
#ifndef SPECDRIFT_OBJECT_H
#define SPECDRIFT_OBJECT_H

#include "base/json.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

/* What identifies an object. A field that is absent or empty is NULL. */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *namespace;
    const char *name;
} Identity;

Identity identity_of(const json_t *object);
/* Fails, calling the object `what`, unless it has an apiVersion, a kind and a name. */
Identity identity_require(Pool *pool, const json_t *object, const char *what);
/*
 * Whether the object has this identity. The API version is ignored (its group is not), and so is a
 * name that `identity` leaves out or a namespace that either side leaves out.
 */
bool identity_matches(Identity identity, const json_t *object);
/* The first object of an array that matches, or NULL. */
const json_t *find_matching(const json_t *objects, Identity identity);
json_t *identity_json(Pool *pool, Identity identity);

/* Whether an owner reference matches `owner`: by uid if both have one, else by kind and name. */
bool is_owned_by(const json_t *object, const json_t *owner);
/*
 * If the object is owned by another resource of `owner`'s kind, and not by `owner`, returns the
 * name of that resource. Otherwise returns NULL.
 */
const char *rival_owner(const json_t *object, const json_t *owner);

#endif
