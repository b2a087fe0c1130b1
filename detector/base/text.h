/* Builds and inspects strings, with memory from a pool. */
#ifndef SPECDRIFT_TEXT_H
#define SPECDRIFT_TEXT_H

#include "base/pool.h"

#include <stdarg.h>
#include <string.h>

/* A string builder. Start with {.pool = pool}. */
typedef struct {
    Pool *pool;
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_code_point(Text *text, uint32_t code_point);
/* Add the string, after the separator unless it is the first. */
void text_add_listed(Text *text, const char *separator, const char *string);
/*
 * Adds a number as Go prints it: with the fewest digits that parse back to the same value, and with
 * an exponent if it is 10^`limit` or more, or less than 0.0001.
 */
void text_add_real(Text *text, double number, int limit);
const char *text_string(const Text *text);

char *copy_bytes(Pool *pool, const char *bytes, size_t length);
const char *format_text(Pool *pool, const char *format, ...) PRINTF_LIKE(2);
const char *format_list(Pool *pool, const char *format, va_list arguments);

/* Whether two strings are equal. NULL is equal to no string, and not to NULL either. */
static inline bool same_text(const char *a, const char *b)
{
    return a && b && a[0] == b[0] && (!a[0] || (a[1] == b[1] && strcmp(a, b) == 0));
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), size = strlen(suffix);
    return size <= length && strcmp(text + length - size, suffix) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Unlike <ctype.h>, these do not depend on the host's locale. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_name_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

bool differs_only_in_case(const char *a, const char *b);
/* Whether the text is in a list that ends with NULL. */
bool is_one_of(const char *text, const char *const *choices);
const char *find_bytes(const char *text, size_t length, const char *part, size_t part_length);
/* Read one character of valid UTF-8, and step past it. */
uint32_t next_code_point(const char **cursor);
size_t count_code_points(const char *text, size_t length);
size_t edit_distance(Pool *pool, const char *a, const char *b);
/*
 * Returns ` (did you mean "x"?)` for the choice that is nearest to `typed`, or "" if none is near.
 * The list of choices ends with NULL.
 */
const char *suggestion(Pool *pool, const char *typed, const char *const *choices);

#endif
