#include "base/names.h"

/* In so small a table, a name's first letter is hash enough. */
enum { FEW_SLOTS = 8 };

typedef struct NameSlot {
    const char *name;
    size_t position;
} NameSlot;

Names names_new(Pool *pool, size_t capacity)
{
    size_t size = 2;
    while (size < capacity * 2)
        size *= 2;
    return (Names){NEW_ARRAY(pool, NameSlot, size), size - 1};
}

static size_t hash_of(const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    return hash ^ hash >> 16;
}

static NameSlot *slot_for(Names names, const char *name)
{
    size_t at = (names.mask < FEW_SLOTS ? (size_t)*name : hash_of(name)) & names.mask;
    while (names.slots[at].name && names.slots[at].name != name &&
           !same_text(names.slots[at].name, name))
        at = (at + 1) & names.mask;
    return &names.slots[at];
}

void names_set(Names names, const char *name, size_t position)
{
    *slot_for(names, name) = (NameSlot){name, position};
}

size_t names_get(Names names, const char *name)
{
    const NameSlot *slot = slot_for(names, name);
    return slot->name ? slot->position : NOWHERE;
}
