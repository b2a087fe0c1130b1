/* Keeps and calls the hooks of a stored object. */
#include "store/read_hook.h"

#include "store/entry.h"

void store_add_read_hook(const Stored *stored, ReadHook *hook)
{
    Entry *entry = ITEM_OF(stored, Entry, stored);
    hook->next = entry->read_hooks;
    entry->read_hooks = hook;
}

void store_count_as_read(const Stored *stored)
{
    for (const ReadHook *hook = ITEM_OF(stored, Entry, stored)->read_hooks; hook; hook = hook->next)
        hook->call(hook);
}

json_t *store_peek(const Stored *stored)
{
    return entry_parse(ITEM_OF(stored, Entry, stored), false, &(Failure){""});
}

void read_hooks_free(ReadHook *first)
{
    while (first) {
        ReadHook *next = first->next;
        free(first);
        first = next;
    }
}
