/* Implements the table from names to positions, as a hash table with linear probing. */
#include "base/names.h"

/* In a table with at most this many slots, a name's first letter is a good enough hash. */
enum { FEW_SLOTS = 8 };

typedef struct NameSlot {
    const char *name;
    /* Comparing hashes first avoids reading other names, which is a likely cache miss. */
    uint32_t hash;
    uint32_t position;
} NameSlot;

Names names_new(Pool *pool, size_t capacity)
{
    size_t size = 2;
    while (size < capacity * 2)
        size *= 2;
    return (Names){NEW_ARRAY(pool, NameSlot, size), size - 1};
}

static uint32_t hash_of(Names names, const char *name)
{
    if (names.mask < FEW_SLOTS)
        return (unsigned char)*name;
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    return hash ^ hash >> 16;
}

static NameSlot *slot_for(Names names, const char *name, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        NameSlot *slot = &names.slots[at & names.mask];
        if (!slot->name ||
            (slot->hash == hash && (slot->name == name || same_text(slot->name, name))))
            return slot;
    }
}

bool names_set(Names names, const char *name, size_t position)
{
    uint32_t hash = hash_of(names, name);
    NameSlot *slot = slot_for(names, name, hash);
    bool is_repeat = slot->name;
    *slot = (NameSlot){name, hash, (uint32_t)position};
    return is_repeat;
}

size_t names_get(Names names, const char *name)
{
    const NameSlot *slot = slot_for(names, name, hash_of(names, name));
    return slot->name ? slot->position : NOWHERE;
}
