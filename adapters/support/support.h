/* Helpers that every adapter uses for memory, text, JSON access and failure messages. */
#ifndef ADAPTERS_SUPPORT_H
#define ADAPTERS_SUPPORT_H

#include "base/json.h"
#include "base/old_jansson.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unlike the library, the program gives up when memory runs out: these exit with status 2. */
void *must(void *memory) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xprintf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *xvprintf(const char *format, va_list arguments) __attribute__((returns_nonnull));

/* Add a zeroed item to an array that only this macro has grown, and give its address. */
#define APPEND(items, count)                                                                       \
    ((items) = grow_array(items, count, sizeof *(items)), &(items)[(count)++])
void *grow_array(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/*
 * A growing run of bytes. Initialize it with {0}. Once anything has been added, `bytes` ends with a
 * NUL.
 */
typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} Buffer;

/* Make room for `length` more bytes. */
void buffer_reserve(Buffer *buffer, size_t length);
void buffer_add(Buffer *buffer, const char *bytes, size_t length);
void buffer_add_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Return the text, which is never NULL and which the caller frees, and empty the buffer. */
char *buffer_take(Buffer *buffer) __attribute__((returns_nonnull));
void buffer_free(Buffer *buffer);

/* Why something failed, as one line for the user. It never holds a secret. */
typedef struct {
    char message[1024];
} Failure;

/* Fills in the failure and returns false. The arguments may include its old message. */
bool failed(Failure *failure, const char *format, ...) PRINTF_LIKE(2);

/* Whether an array has an item that equals this one. */
bool has_item(const json_t *array, const json_t *item);
/* Make a JSON string of any text. If it is not valid UTF-8, each non-ASCII byte becomes "?". */
json_t *json_of_text(const char *text);

/* The time in seconds on the monotonic clock. */
double seconds_now(void);

#endif
