/* Builds, searches and compares strings, with memory from a pool. */
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *reserve(Text *text, size_t more)
{
    if (text->length + more >= text->capacity) {
        text->capacity = (text->length + more) * 2 + 32;
        char *bytes = pool_alloc(text->pool, text->capacity, 1);
        text->bytes = text->length ? memcpy(bytes, text->bytes, text->length) : bytes;
    }
    text->length += more;
    return text->bytes + text->length - more;
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    memcpy(reserve(text, length), bytes, length);
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add(text, format_list(text->pool, format, arguments));
    va_end(arguments);
}

void text_add_code_point(Text *text, uint32_t code_point)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t tail = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    char *bytes = reserve(text, tail + 1);
    for (size_t i = tail; i > 0; i--, code_point >>= 6)
        bytes[i] = (char)(0x80 | (code_point & 0x3F));
    bytes[0] = (char)(leads[tail] | code_point);
}

void text_add_listed(Text *text, const char *separator, const char *string)
{
    text_add(text, text->length ? separator : "");
    text_add(text, string);
}

void text_add_real(Text *text, double number, int limit)
{
    if (!isfinite(number)) {
        text_add(text, isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf");
        return;
    }
    char printed[400];
    int decimals = -1;
    do
        snprintf(printed, sizeof printed, "%.*e", ++decimals, number);
    while (decimals < 16 && strtod(printed, NULL) != number);
    int exponent = (int)strtol(strchr(printed, 'e') + 1, NULL, 10);
    if (exponent >= -4 && exponent < limit)
        snprintf(printed, sizeof printed, "%.*f", decimals > exponent ? decimals - exponent : 0,
                 number);
    char *comma = strchr(printed, ','); /* Some locales write a decimal comma. */
    if (comma)
        *comma = '.';
    text_add(text, printed);
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

char *copy_bytes(Pool *pool, const char *bytes, size_t length)
{
    return memcpy(pool_alloc(pool, length + 1, 1), bytes, length);
}

const char *format_list(Pool *pool, const char *format, va_list arguments)
{
    char small[128];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < 0)
        pool_out_of_memory(pool);
    if ((size_t)length < sizeof small)
        return copy_bytes(pool, small, (size_t)length);
    char *text = pool_alloc(pool, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *format_text(Pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(pool, format, arguments);
    va_end(arguments);
    return text;
}

bool differs_only_in_case(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && (a[at] == b[at] || (is_letter(a[at]) && (a[at] ^ b[at]) == ('a' ^ 'A'))))
        at++;
    return !a[at] && !b[at] && !same_text(a, b);
}

bool is_one_of(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (same_text(text, *choices))
            return true;
    return false;
}

const char *find_bytes(const char *text, size_t length, const char *part, size_t part_length)
{
    return memmem(text, length, part, part_length);
}

uint32_t next_code_point(const char **cursor)
{
    uint32_t code_point = (unsigned char)*(*cursor)++;
    if (code_point < 0xC0)
        return code_point;
    code_point &= code_point >= 0xF0 ? 0x07 : code_point >= 0xE0 ? 0x0F : 0x1F;
    while ((**cursor & 0xC0) == 0x80)
        code_point = code_point << 6 | (*(*cursor)++ & 0x3F);
    return code_point;
}

size_t count_code_points(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (text[i] & 0xC0) != 0x80;
    return count;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Ignores case, and looks only at the first 64 bytes of each name. */
size_t edit_distance(Pool *pool, const char *a, const char *b)
{
    size_t rows = strnlen(a, 64);
    size_t columns = strnlen(b, 64);
    size_t *costs = NEW_ARRAY(pool, size_t, columns + 1);
    for (size_t j = 0; j <= columns; j++)
        costs[j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t replace = diagonal + ((a[i - 1] | 0x20) != (b[j - 1] | 0x20));
            diagonal = costs[j];
            costs[j] = smaller(replace, smaller(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[columns];
}

const char *suggestion(Pool *pool, const char *typed, const char *const *choices)
{
    const char *best = NULL;
    size_t limit = strlen(typed) / 3 + 2;
    for (; *choices; choices++) {
        size_t distance = edit_distance(pool, typed, *choices);
        if (distance < limit) {
            best = *choices;
            limit = distance;
        }
    }
    return best ? format_text(pool, " (did you mean \"%s\"?)", best) : "";
}
