/* A hash table from names to positions, so that two long lists can be paired in linear time. */
#ifndef SPECDRIFT_NAMES_H
#define SPECDRIFT_NAMES_H

#include "base/text.h"

#define NOWHERE SIZE_MAX

typedef struct {
    struct NameSlot *slots;
    size_t mask;
} Names;

/* Makes a table for at most `capacity` names. It points to the names instead of copying them. */
Names names_new(Pool *pool, size_t capacity);
/* Sets the position of a name, and returns whether the name was there already. */
bool names_set(Names names, const char *name, size_t position);
/* NOWHERE if the name is not there. */
size_t names_get(Names names, const char *name);

#endif
