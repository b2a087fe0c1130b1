/*
 * A pool holds the memory of one library call, and is how that call fails.
 *
 * Everything that a call allocates belongs to its pool and is freed with it. Any failure, even of
 * an allocation, jumps back to pool_try(). So code below that point neither checks allocations nor
 * cleans up, and it must hold no resource that the pool does not know of.
 */
#ifndef SPECDRIFT_POOL_H
#define SPECDRIFT_POOL_H

#include "specdrift.h"

#include <setjmp.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

enum { MAX_NESTING = 200 };

typedef struct Pool {
    struct Block *blocks;
    struct Kept *kept;
    char *next;
    size_t room;
    size_t spent;
    jmp_buf *escape;
    specdrift_error *error;
    specdrift_status status;
} Pool;

typedef void (*PoolJob)(Pool *pool, void *context);

/* Runs a job in the caller's pool, which stays alive afterwards. A zeroed Pool is empty. */
specdrift_status pool_try(Pool *pool, PoolJob job, void *context, specdrift_error *error);
void pool_release(Pool *pool);

/* Runs a job in a new pool, and releases that pool afterwards. */
specdrift_status pool_run(PoolJob job, void *context, specdrift_error *error);

/* The same for a job that makes JSON, which the caller then owns. */
typedef json_t *(*PoolJsonJob)(Pool *pool, const void *context);
specdrift_status pool_run_json(json_t **out, PoolJsonJob job, const void *context,
                               specdrift_error *error);

_Noreturn void pool_fail(Pool *pool, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void pool_fail_at(Pool *pool, const char *pointer, int offset, const char *format, ...)
    PRINTF_LIKE(4);
_Noreturn void pool_out_of_memory(Pool *pool);

/* Unwind if a nested library call, which was given pool->error, has failed. */
void pool_require(Pool *pool, specdrift_status status);

/* Zeroed memory. */
void *pool_alloc(Pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(pool, Type) ((Type *)pool_alloc(pool, 1, sizeof(Type)))
#define NEW_ARRAY(pool, Type, count) ((Type *)pool_alloc(pool, count, sizeof(Type)))

/* Add a zeroed item to an array that only this macro has grown, and give its address. */
#define PUSH(pool, items, count)                                                                   \
    ((items) = pool_grow(pool, items, count, sizeof *(items)), &(items)[(count)++])
void *pool_grow(Pool *pool, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Makes the pool the owner of a new reference. NULL is taken for a failed allocation. */
json_t *pool_keep(Pool *pool, json_t *json) __attribute__((returns_nonnull));

/* Memory that outlives the pool, from jansson's allocator. */
void *heap_alloc(size_t size);
void heap_free(void *memory);
/* Fills in the error for a failed heap_alloc(), and returns its status. */
specdrift_status no_memory(specdrift_error *error);

#endif
