#include "base/names.h"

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

static NameSlot *slot_for(Names names, const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    size_t at = (hash ^ hash >> 16) & names.mask;
    while (names.slots[at].name && strcmp(names.slots[at].name, name) != 0)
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
