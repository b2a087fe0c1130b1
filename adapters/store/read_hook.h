/* Lets the code that stores an object learn whether anything goes on to use it. */
#ifndef ADAPTERS_READ_HOOK_H
#define ADAPTERS_READ_HOOK_H

#include "store/store.h"

/* The start of one allocation, in which the caller's own data may follow. */
typedef struct ReadHook {
    void (*call)(const struct ReadHook *hook); /* Any thread may call it, and more than once. */
    struct ReadHook *next;
} ReadHook;

/* Have the hook called whenever the object is read. It is freed with the object. */
void store_add_read_hook(const Stored *stored, ReadHook *hook);
/* Call the object's hooks, as store_parse() does. */
void store_count_as_read(const Stored *stored);
/* Parse an object only to see whether it is of any use. That calls no hook. NULL on failure. */
json_t *store_peek(const Stored *stored);
void read_hooks_free(ReadHook *first);

#endif
