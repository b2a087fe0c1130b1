/* One stored object, with its places in the store's two orders. */
#ifndef ADAPTERS_ENTRY_H
#define ADAPTERS_ENTRY_H

#include "store/compress.h"
#include "store/interner.h"
#include "store/store.h"

typedef struct Entry Entry;

/* The entry's place among the dependents of one of its owners. */
typedef struct {
    TreeNode node;
    Entry *entry;
} Ownership;

/* One allocation: after the ownerships come as many owner references, and then the uid. */
struct Entry {
    Stored stored;
    TreeNode node;
    Compressed *compressed;
    uint32_t length;
    uint32_t managed_fields_at;
    uint32_t managed_fields_length;
    Ownership ownerships[];
};

/* The entry takes over `packed`. */
Entry *entry_new(Interner *interner, const RawObject *object, Compressed *compressed);
void entry_free(Interner *interner, Entry *entry);
size_t entry_size(const Entry *entry);
json_t *entry_parse(const Entry *entry, JsonMemo *memo, bool with_managed_fields, Failure *failure);

#endif
