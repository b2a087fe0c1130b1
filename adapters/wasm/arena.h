/* The memory of one instance. Nothing is freed by itself: all that a call took goes at its end. */
#ifndef SPECDRIFT_WASM_ARENA_H
#define SPECDRIFT_WASM_ARENA_H

#include "host.h"

/* Memory that is not zeroed. */
FOR_HOST(arena_alloc) void *arena_alloc(size_t size) __attribute__((returns_nonnull));

/* Keep all that is allocated now, such as a compiled spec, for the life of the instance. */
FOR_HOST(arena_keep) void arena_keep(void);

/* Give back all that is not kept. */
FOR_HOST(arena_reset) void arena_reset(void);

#endif
