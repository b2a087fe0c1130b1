/* Declares how one function is run on several threads at once. */
#ifndef ADAPTERS_THREADS_H
#define ADAPTERS_THREADS_H

#include <stddef.h>

/*
 * Run `work` on up to `count` threads, the calling one included, and wait for all of them. Fewer
 * may start, so each must take its tasks from `context` until none is left.
 */
void run_on_threads(size_t count, void *(*work)(void *context), void *context);

#endif
