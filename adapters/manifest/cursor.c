/* Skips white space in JSON text, and keeps count of lines and columns. */
#include "manifest/cursor.h"

#include <limits.h>

size_t cursor_offset(const Cursor *cursor)
{
    return cursor->end_offset - (size_t)(cursor->end - cursor->at);
}

static int counted_from_one(size_t count)
{
    return count < INT_MAX / 2 ? (int)count + 1 : INT_MAX / 2;
}

Position cursor_position(const Cursor *cursor)
{
    return (Position){counted_from_one(cursor->lines_passed),
                      counted_from_one(cursor_offset(cursor) - cursor->line_offset)};
}

bool cursor_skip_space(Cursor *cursor)
{
    const char *at = cursor->at;
    while (at < cursor->end && is_json_space(*at)) {
        if (*at++ != '\n')
            continue;
        cursor->lines_passed++;
        cursor->line_offset = cursor->end_offset - (size_t)(cursor->end - at);
        while (cursor->end - at >= 4 && memcmp(at, "    ", 4) == 0)
            at += 4;
    }
    cursor->at = at;
    return at < cursor->end;
}
