/* A place in JSON text that comes in pieces. */
#ifndef ADAPTERS_CURSOR_H
#define ADAPTERS_CURSOR_H

#include "manifest/document.h"

typedef struct {
    const char *at;
    const char *end;
    size_t end_offset; /* In the whole text, as is the next. */
    size_t line_offset;
    size_t lines_passed;
} Cursor;

size_t cursor_offset(const Cursor *cursor);
Position cursor_position(const Cursor *cursor);
/* False if the piece ends first. */
bool cursor_skip_space(Cursor *cursor);

static inline bool is_json_space(char c)
{
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

#endif
