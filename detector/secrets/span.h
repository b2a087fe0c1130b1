/* Defines Span, a stretch of a longer text, which lets that text be searched without copying. */
#ifndef SPECDRIFT_SECRETS_SPAN_H
#define SPECDRIFT_SECRETS_SPAN_H

#include "base/text.h"

typedef struct {
    const char *start;
    const char *end;
} Span;

static inline Span span_of(const char *text)
{
    return (Span){text, text + strlen(text)};
}

static inline size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

static inline bool span_ends_with(Span span, const char *tail)
{
    size_t length = strlen(tail);
    return span_length(span) >= length && memcmp(span.end - length, tail, length) == 0;
}

static inline bool span_is(Span span, const char *text)
{
    return span_length(span) == strlen(text) && span_ends_with(span, text);
}

/* Like strchr(), except that it does not find the zero which ends `characters`. */
static inline bool is_among(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

#endif
