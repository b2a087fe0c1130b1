/* Hands out the memory that follows the stack and the static data, in order. */
#include "arena.h"

#include <jansson.h>

enum { ALIGNMENT = 8 };

/* The linker puts this symbol after the static data. */
extern char heap_base[] __asm__("__heap_base");

static char *kept = heap_base;
static char *next = heap_base;
static size_t room;

void *arena_alloc(size_t size)
{
    /* The room is a multiple of the alignment, so a size that fits still fits when rounded up. */
    if (size > room)
        room = host_grow((size_t)next, size) - (size_t)next;
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    void *memory = next;
    next += size;
    room -= size;
    return memory;
}

void arena_keep(void)
{
    kept = next;
}

void arena_reset(void)
{
    room += (size_t)(next - kept);
    next = kept;
}

static void leave_until_reset(void *memory)
{
    (void)memory;
}

void json_get_alloc_funcs(json_malloc_t *allocate, json_free_t *release)
{
    if (allocate)
        *allocate = arena_alloc;
    if (release)
        *release = leave_until_reset;
}
