/*
 * Holds many objects as compressed text, and finds them by name, owner or kind.
 *
 * Several threads may add at once, or several may read at once, but none may read while another
 * adds.
 */
#ifndef ADAPTERS_STORE_H
#define ADAPTERS_STORE_H

#include "base/object.h"
#include "manifest/list_stream.h"

typedef struct Store Store;

/* A stored object. Its address is valid until it is replaced or removed. No string is NULL. */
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
    bool has_managed_fields;
    bool is_edited_by_hand; /* One of its field managers is a person's tool. */
    size_t sequence;        /* Grows with each object added. */
} Stored;

/* Search results. Initialize it with {0}; searches append to it, and the caller frees `items`. */
typedef struct {
    const Stored **items;
    size_t count;
} Matches;

/*
 * The store knows an object by its API group, kind, namespace and name, and ignores the version. In
 * its identities, no namespace is "", and NULL stands for any.
 */

/* The name of a whole object, from its metadata. */
Identity name_of(const json_t *object);
/* The object that a reference names, such as an entry of specdrift_needs(). The name may be NULL.
 */
Identity name_in(const json_t *entry);

Identity stored_name(const Stored *stored);

Store *store_new(void);
void store_free(Store *store);

/* Add an object. If one with the same Identity is stored, that one is freed. */
const Stored *store_put(Store *store, const RawObject *object);
void store_remove(Store *store, const Stored *stored);

/* Roughly how many bytes the store holds. This may be called while other threads add. */
size_t store_size(const Store *store);

const Stored *store_find(const Store *store, Identity name);
/* Find the objects that match, in the order added. A NULL kind, namespace or name matches any. */
void store_select(const Store *store, Identity pattern, Matches *matches);
/* Find the objects that have this owner. A NULL namespace matches any. */
void store_owned_by(const Store *store, const char *kind, const char *namespace, const char *name,
                    Matches *matches);

/* Whether an object's JSON text holds this word. It is much cheaper than parsing the object. */
bool store_mentions(const Stored *stored, const char *word);
/* Parse an object. On failure, return NULL with a message that names it, and its file and line. */
json_t *store_parse(const Stored *stored, bool with_managed_fields, Failure *failure);

#endif
