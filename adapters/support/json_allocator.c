/*
 * An audit builds and drops thousands of small values for each resource, far more than malloc's own
 * cache holds. So each thread keeps the small blocks that it frees, and uses them again.
 */
#include "support/json_allocator.h"

#include "support/support.h"

#include <malloc.h>
#include <pthread.h>

/* Bin n holds blocks of at least n * STEP + SMALLEST bytes, which are the sizes that glibc gives.
 */
enum { SMALLEST = 24, STEP = 16, BIN_COUNT = 16, MAX_SPARES = 8192 };

#ifdef __SANITIZE_ADDRESS__
#define KEEPS_SPARES false /* They would hide a use after free. */
#else
#define KEEPS_SPARES true
#endif

typedef struct Spare {
    struct Spare *next;
} Spare;

typedef struct {
    Spare *bins[BIN_COUNT];
    size_t count;
} Spares;

static _Thread_local Spares spares __attribute__((tls_model("initial-exec")));
static pthread_key_t at_thread_exit;

static void *allocate(size_t size)
{
    size_t bin = size <= SMALLEST ? 0 : (size - SMALLEST + STEP - 1) / STEP;
    Spare *spare = bin < BIN_COUNT ? spares.bins[bin] : NULL;
    if (!spare)
        return must(malloc(size));
    spares.bins[bin] = spare->next;
    spares.count--;
    return spare;
}

static void release(void *memory)
{
    size_t size = malloc_usable_size(memory);
    size_t bin = size < SMALLEST ? BIN_COUNT : (size - SMALLEST) / STEP;
    if (!KEEPS_SPARES || bin >= BIN_COUNT || spares.count == MAX_SPARES) {
        free(memory);
        return;
    }
    if (spares.count++ == 0)
        pthread_setspecific(at_thread_exit, &spares);
    *(Spare *)memory = (Spare){spares.bins[bin]};
    spares.bins[bin] = memory;
}

static void free_spares(void *context)
{
    Spares *own = context;
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        for (Spare *spare = own->bins[bin], *next; spare; spare = next) {
            next = spare->next;
            free(spare);
        }
    *own = (Spares){0};
}

void json_allocator_install(void)
{
    pthread_key_create(&at_thread_exit, free_spares);
    json_set_alloc_funcs(allocate, release);
}
