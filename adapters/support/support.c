/* Implements the helpers for memory, text, JSON access and failure messages. */
#include "support/support.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

void *must(void *memory)
{
    if (!memory) {
        fputs("specdrift: out of memory\n", stderr);
        _exit(2);
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return must(calloc(count ? count : 1, size));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    return must(reallocarray(memory, count ? count : 1, size));
}

char *xstrndup(const char *text, size_t length)
{
    return must(strndup(text, length));
}

char *xstrdup(const char *text)
{
    return must(strdup(text));
}

char *xvprintf(const char *format, va_list arguments)
{
    char *text = NULL;
    return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    return text;
}

/* The capacity need not be stored, because it is always the count rounded up to a power of two. */
void *grow_array(void *items, size_t count, size_t size)
{
    if (!items || (count & (count - 1)) == 0)
        items = xrealloc(items, count ? count * 2 : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void buffer_reserve(Buffer *buffer, size_t length)
{
    if (!buffer->bytes || buffer->length + length >= buffer->capacity) {
        buffer->capacity = (buffer->length + length) / 2 * 3 + 64;
        buffer->bytes = xrealloc(buffer->bytes, buffer->capacity, 1);
    }
}

void buffer_add(Buffer *buffer, const char *bytes, size_t length)
{
    buffer_reserve(buffer, length);
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add_text(Buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    buffer_add_text(buffer, text);
    free(text);
}

char *buffer_take(Buffer *buffer)
{
    char *text = buffer->bytes ? buffer->bytes : xstrdup("");
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

bool failed(Failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvprintf(format, arguments);
    va_end(arguments);
    snprintf(failure->message, sizeof failure->message, "%s", text);
    free(text);
    return false;
}

bool has_item(const json_t *array, const json_t *item)
{
    const json_t *other;
    EACH_ITEM (other, array)
        if (json_equal(other, item))
            return true;
    return false;
}

json_t *json_of_text(const char *text)
{
    json_t *json = json_string(text);
    if (json)
        return json;
    char *plain = xstrdup(text);
    for (char *c = plain; *c; c++)
        if (*c & 0x80)
            *c = '?';
    json = json_string(plain);
    free(plain);
    return json;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
