/* A table from names to positions, which keeps the pairing of long lists linear. */
#ifndef SPECDRIFT_NAMES_H
#define SPECDRIFT_NAMES_H

#include "base/text.h"

#define NOWHERE SIZE_MAX

typedef struct {
    struct NameSlot *slots;
    size_t mask;
} Names;

/* A table for at most `capacity` names, which it borrows. */
Names names_new(Pool *pool, size_t capacity);
/* Whether the name was there already. */
bool names_set(Names names, const char *name, size_t position);
/* NOWHERE if the name is not there. */
size_t names_get(Names names, const char *name);

#endif
