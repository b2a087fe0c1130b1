/*
 * Reads a file through a sliding window, as valid UTF-8 with no byte order mark.
 *
 * As in kubectl, UTF-16 is recognized by its byte order mark, and an invalid byte becomes U+FFFD.
 */
#ifndef ADAPTERS_SOURCE_H
#define ADAPTERS_SOURCE_H

#include "support/support.h"

typedef enum { ENCODING_UNKNOWN, ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE } Encoding;

/* Initialize it with {.file = ...}, or with {.memory = ..., .memory_length = ...}. */
typedef struct {
    FILE *file;
    const char *memory;
    size_t memory_length;
    int error; /* The errno of a read that failed. */
    bool ended;
    Encoding encoding;
    unsigned char undecoded[4]; /* The start of a character that a read cut in two. */
    size_t undecoded_length;
    Buffer window;
    size_t window_offset;
    size_t offset; /* The offset of the next byte. Add to it to consume what was peeked. */
} Source;

typedef struct {
    const char *bytes;
    size_t length;
} Slice;

/* The text ahead: at least `wanted` bytes, unless the file ends first. */
Slice source_peek(Source *source, size_t wanted);
/* The text already consumed that is still in the window, which keeps at least half a MiB. */
Slice source_behind(const Source *source);
/* Go back to an earlier offset, even in a pipe. False if it has left the window. */
bool source_rewind(Source *source, size_t offset);
/* Whether the first thing after any white space is a "{". */
bool source_looks_like_json(Source *source);
/* Leaves the file open. */
void source_free(Source *source);

#endif
