/*
 * Gives jansson an allocator that keeps freed small blocks on per-thread free lists.
 *
 * An audit builds and drops thousands of small values for each resource, far more than malloc's own
 * per-thread cache holds. docs/performance.md says how much time the lists save.
 */
#include "support/json_allocator.h"

#include "support/support.h"

#include <malloc.h>
#include <pthread.h>

/* The lists work the same under AddressSanitizer, which is told what bytes must not be touched. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

/* List n holds blocks of at least SMALLEST + n * STEP bytes. Those are glibc's own block sizes. */
enum { SMALLEST = 24, STEP = 16, LIST_COUNT = 16, MAX_FREE_BLOCKS = 8192 };

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

typedef struct {
    FreeBlock *lists[LIST_COUNT];
    size_t count;
} Cache;

static _Thread_local Cache cache __attribute__((tls_model("initial-exec")));
static pthread_key_t at_thread_exit;

static void *pop_block(size_t list)
{
    FreeBlock *block = cache.lists[list];
    ASAN_UNPOISON_MEMORY_REGION(block, sizeof *block);
    cache.lists[list] = block->next;
    cache.count--;
    return block;
}

static void push_block(size_t list, FreeBlock *block)
{
    /* A key's destructor runs only in the threads that gave the key a value. */
    if (cache.count++ == 0)
        pthread_setspecific(at_thread_exit, &cache);
    ASAN_UNPOISON_MEMORY_REGION(block, sizeof *block);
    block->next = cache.lists[list];
    cache.lists[list] = block;
}

static void *allocate(size_t size)
{
    if (size > SMALLEST + (LIST_COUNT - 1) * STEP)
        return must(malloc(size));
    size_t list = size <= SMALLEST ? 0 : (size - SMALLEST + STEP - 1) / STEP;
    size_t capacity = SMALLEST + list * STEP;
    void *block = cache.lists[list] ? pop_block(list) : must(malloc(capacity));
    ASAN_POISON_MEMORY_REGION(block, capacity);
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

static void release(void *block)
{
    size_t capacity = malloc_usable_size(block);
    size_t list = capacity < SMALLEST ? LIST_COUNT : (capacity - SMALLEST) / STEP;
    if (list >= LIST_COUNT || cache.count == MAX_FREE_BLOCKS) {
        free(block);
        return;
    }
    push_block(list, block);
    ASAN_POISON_MEMORY_REGION(block, capacity);
}

static void empty_cache(void)
{
    for (size_t list = 0; list < LIST_COUNT; list++)
        while (cache.lists[list])
            free(pop_block(list));
}

static void end_thread(void *unused)
{
    (void)unused;
    empty_cache();
}

void json_allocator_install(void)
{
    pthread_key_create(&at_thread_exit, end_thread);
    /* The main thread runs no destructors, and a leak checker would report its free blocks. */
    atexit(empty_cache);
    json_set_alloc_funcs(allocate, release);
}
