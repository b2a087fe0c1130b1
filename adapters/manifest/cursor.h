/* Tracks the reading position in JSON text that arrives in pieces. */
#ifndef ADAPTERS_CURSOR_H
#define ADAPTERS_CURSOR_H

#include "manifest/document.h"

typedef struct {
    const char *at;
    const char *end;
    size_t end_offset; /* The offset of `end` in the whole text. */
    size_t line_offset;
    size_t lines_passed;
} Cursor;

size_t cursor_offset(const Cursor *cursor);
Position cursor_position(const Cursor *cursor);
/* Skip white space. Returns false if that reaches the end of the piece. */
bool cursor_skip_space(Cursor *cursor);

static inline bool is_json_space(char c)
{
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

#endif
