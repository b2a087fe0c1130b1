/* Implements the pool: an arena allocator whose failures leave by longjmp(). */
#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 32 << 10, MAX_POOL_MIB = 128, ALIGNMENT = 8, FIRST_CAPACITY = 4 };

typedef struct Block {
    struct Block *next;
    int64_t bytes[];
} Block;

typedef struct Kept {
    struct Kept *next;
    json_t *json;
} Kept;

void *heap_alloc(size_t size)
{
    json_malloc_t allocate;
    json_get_alloc_funcs(&allocate, NULL);
    return allocate(size);
}

void heap_free(void *memory)
{
    json_free_t release;
    json_get_alloc_funcs(NULL, &release);
    if (memory)
        release(memory);
}

specdrift_status pool_try(Pool *pool, PoolJob job, void *context, specdrift_error *error)
{
    jmp_buf escape;
    jmp_buf *outer = pool->escape;
    pool->escape = &escape;
    pool->error = error;
    pool->status = SPECDRIFT_OK;
#ifdef RUN_UNTIL_LONGJMP
    /* A target that has no setjmp(), such as WebAssembly, defines this in its <setjmp.h>. */
    RUN_UNTIL_LONGJMP(escape, job, pool, context);
#else
    if (setjmp(escape) == 0)
        job(pool, context);
#endif
    pool->escape = outer;
    return pool->status;
}

void pool_release(Pool *pool)
{
    for (Kept *kept = pool->kept; kept; kept = kept->next)
        json_decref(kept->json);
    for (Block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        heap_free(block);
    }
}

specdrift_status pool_run(PoolJob job, void *context, specdrift_error *error)
{
    Pool pool = {0};
    specdrift_status status = pool_try(&pool, job, context, error);
    pool_release(&pool);
    return status;
}

typedef struct {
    json_t **out;
    PoolJsonJob job;
    const void *context;
} JsonCall;

static void run_json_job(Pool *pool, void *context)
{
    JsonCall *call = context;
    *call->out = json_incref(call->job(pool, call->context));
}

specdrift_status pool_run_json(json_t **out, PoolJsonJob job, const void *context,
                               specdrift_error *error)
{
    *out = NULL;
    return pool_run(run_json_job, &(JsonCall){out, job, context}, error);
}

static _Noreturn void unwind(Pool *pool, specdrift_status status)
{
    pool->status = status;
    longjmp(*pool->escape, 1);
}

void pool_require(Pool *pool, specdrift_status status)
{
    if (status != SPECDRIFT_OK)
        unwind(pool, status);
}

/* A message that filled its buffer may end in half a character, which is not valid UTF-8. */
static void trim_cut_character(char *text, size_t size)
{
    size_t length = strlen(text);
    while (length > 0 && length + 4 >= size && (text[length - 1] & 0x80))
        text[--length] = '\0';
    if (length > 0 && (text[length - 1] & 0xC0) == 0xC0)
        text[length - 1] = '\0';
}

static void describe(specdrift_error *error, const char *pointer, int offset, const char *format,
                     va_list arguments)
{
    if (!error)
        return;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    snprintf(error->pointer, sizeof error->pointer, "%s", pointer);
    trim_cut_character(error->message, sizeof error->message);
    trim_cut_character(error->pointer, sizeof error->pointer);
    error->offset = offset;
}

void pool_fail(Pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(pool->error, "", -1, format, arguments);
    va_end(arguments);
    unwind(pool, SPECDRIFT_INVALID);
}

void pool_fail_at(Pool *pool, const char *pointer, int offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(pool->error, pointer, offset, format, arguments);
    va_end(arguments);
    unwind(pool, SPECDRIFT_INVALID);
}

specdrift_status no_memory(specdrift_error *error)
{
    if (error)
        *error = (specdrift_error){.message = "out of memory", .offset = -1};
    return SPECDRIFT_NO_MEMORY;
}

void pool_out_of_memory(Pool *pool)
{
    unwind(pool, no_memory(pool->error));
}

static bool add_block(Pool *pool, size_t bytes)
{
    Block *block = heap_alloc(sizeof *block + bytes);
    if (!block)
        return false;
    block->next = pool->blocks;
    pool->blocks = block;
    pool->next = (char *)block->bytes;
    pool->room = bytes;
    pool->spent += bytes;
    return true;
}

static void make_room(Pool *pool, size_t bytes)
{
    if (pool->spent + bytes > (size_t)MAX_POOL_MIB << 20)
        pool_fail(pool, "the work needs more than the limit of %d MiB", MAX_POOL_MIB);
    if (!add_block(pool, bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES))
        pool_out_of_memory(pool);
}

void *pool_alloc(Pool *pool, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2;
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes >= pool->room)
        make_room(pool, bytes);
    void *memory = pool->next;
    pool->next += bytes;
    pool->room -= bytes;
    return memset(memory, 0, bytes);
}

/* The capacity is not stored: it is the next power of two. */
void *pool_grow(Pool *pool, void *items, size_t count, size_t size)
{
    if (!items)
        return pool_alloc(pool, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(pool_alloc(pool, count * 2, size), items, count * size);
}

json_t *pool_keep(Pool *pool, json_t *json)
{
    /* Make room for the record first, while a failure can still release `json` and not leak it. */
    if (!json || (pool->room <= sizeof(Kept) && !add_block(pool, BLOCK_BYTES))) {
        json_decref(json);
        pool_out_of_memory(pool);
    }
    Kept *kept = NEW(pool, Kept);
    *kept = (Kept){pool->kept, json};
    pool->kept = kept;
    return json;
}
