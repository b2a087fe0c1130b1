/* The store's record of one object, with its nodes in the indexes by name and by owner. */
#ifndef ADAPTERS_ENTRY_H
#define ADAPTERS_ENTRY_H

#include "store/compress.h"
#include "store/interner.h"
#include "store/read_hook.h"

typedef struct Entry Entry;

/* An entry's node in the index by owner. It has one for each of its owner references. */
typedef struct {
    TreeNode node;
    Entry *entry;
} Ownership;

/*
 * An entry is a single allocation. The ownerships are followed by the same number of owner
 * references, and then by the uid.
 */
struct Entry {
    Stored stored;
    TreeNode node;
    Compressed *compressed;
    ReadHook *read_hooks;
    uint32_t length;
    uint32_t managed_fields_at;
    uint32_t managed_fields_length;
    Ownership ownerships[];
};

/* The entry takes ownership of `compressed`. */
Entry *entry_new(Interner *interner, const RawObject *object, Compressed *compressed);
void entry_free(Interner *interner, Entry *entry);
size_t entry_size(const Entry *entry);
bool entry_mentions(const Entry *entry, const char *word);
json_t *entry_parse(const Entry *entry, bool with_managed_fields, Failure *failure);

#endif
