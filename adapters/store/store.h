/*
 * Holds many objects in little memory, unparsed, and finds them by name, owner or kind.
 * Threads may add at once, or read at once, but not both.
 */
#ifndef ADAPTERS_STORE_H
#define ADAPTERS_STORE_H

#include "manifest/list_stream.h"

typedef struct Store Store;

/* It stays at its address until it is replaced or removed. No string is NULL. */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *namespace;
    const char *name;
    const char *uid;
    const OwnerReference *owners;
    size_t owner_count;
    const char *file;
    Position position;
    size_t sequence; /* Grows with each object added. */
} Stored;

/* A list that the caller frees with free(items). Searches add to it, and it starts from {0}. */
typedef struct {
    const Stored **items;
    size_t count;
} Matches;

/* An object is known by the group of its apiVersion, its kind, namespace and name. */
typedef struct {
    const char *api_version;
    const char *kind;
    const char *namespace;
    const char *name;
} ObjectName;

ObjectName stored_name(const Stored *stored);

Store *store_new(void);
void store_free(Store *store);

/* Add an object, or replace the one of its name. Memory of a replaced one is reused. */
const Stored *store_put(Store *store, const RawObject *object);
void store_remove(Store *store, const Stored *stored);

/* About how many bytes it holds. It may be asked while threads add. */
size_t store_size(const Store *store);

const Stored *store_find(const Store *store, ObjectName name);
/* Those of a kind, in the order added. A NULL kind, namespace or name stands for any. */
void store_select(const Store *store, ObjectName pattern, Matches *matches);
/* Those with an owner reference of that kind and name, in a namespace or (NULL) in any. */
void store_owned_by(const Store *store, const char *kind, const char *namespace, const char *name,
                    Matches *matches);

/*
 * NULL on failure, with a message that names the object and, if it has one, its file and line.
 * `memo` may be NULL.
 */
json_t *store_parse(const Stored *stored, JsonMemo *memo, bool with_managed_fields,
                    Failure *failure);

#endif
