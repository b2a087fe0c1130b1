/* Tells whether two values differ only in order, by sorting the lines and items of both. */
#include "recording/texts.h"
#include "secrets/span.h"

#include <stdlib.h>

/* A text is cut into lines, a line before each flag, and what is left at commas and semicolons. */
typedef enum { CUT_LINES, CUT_FLAGS, CUT_ITEMS, CUT_NO_FURTHER } Cut;

enum { DEEPEST_BRACKET = 16 };

#define SPACES " \t\r\n"

static const char *sorted_text(Pool *pool, Span text, Cut cut, int depth);

/* The bracket that closes the one at `at`, or `end` if none does. */
static const char *closing_bracket(const char *at, const char *end)
{
    for (size_t open = 0; at < end; at++) {
        open += is_among(*at, "[{");
        if (is_among(*at, "]}") && --open == 0)
            break;
    }
    return at;
}

static bool is_cut_at(const char *at, Cut cut)
{
    if (cut == CUT_FLAGS)
        return *at == ' ' && at[1] == '-';
    return is_among(*at, cut == CUT_LINES ? "\n" : ",;");
}

/* The words of an item keep their order. Only what stands in brackets is sorted again. */
static const char *plain_item(Pool *pool, Span item, int depth)
{
    Text plain = {.pool = pool};
    for (const char *at = item.start; at < item.end; at++) {
        if (is_among(*at, SPACES))
            continue;
        if (plain.length && is_among(at[-1], SPACES))
            text_add(&plain, " ");
        text_add_bytes(&plain, at, 1);
        if (is_among(*at, "[{") && depth < DEEPEST_BRACKET) {
            Span inside = {at + 1, closing_bracket(at, item.end)};
            text_add(&plain, sorted_text(pool, inside, CUT_LINES, depth + 1));
            at = inside.end - 1;
        }
    }
    return text_string(&plain);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *sorted_text(Pool *pool, Span text, Cut cut, int depth)
{
    if (cut == CUT_NO_FURTHER)
        return plain_item(pool, text, depth);
    const char **parts = NULL;
    size_t count = 0;
    for (const char *at = text.start, *start = at; at <= text.end; at++) {
        if (at < text.end && is_among(*at, "[{"))
            at = closing_bracket(at, text.end);
        if (at < text.end && !is_cut_at(at, cut))
            continue;
        const char *part = sorted_text(pool, (Span){start, at}, cut + 1, depth);
        *PUSH(pool, parts, count) = part;
        start = at + 1;
    }
    if (count > 1)
        qsort(parts, count, sizeof *parts, by_text);
    Text sorted = {.pool = pool};
    for (size_t i = 0; i < count; i++)
        if (*parts[i])
            text_add_listed(&sorted, (const char *[]){"\n", "\t", ","}[cut], parts[i]);
    return text_string(&sorted);
}

/* The arguments of a command become one line, so that each stays with the flag before it. */
static const char *sorted_value(Pool *pool, const json_t *value, const char *key)
{
    bool is_command = same_text(key, "args") || same_text(key, "command");
    Text text = {.pool = pool};
    const json_t *item;
    EACH_ITEM (item, value)
        text_add_listed(&text, is_command ? " " : "\n", text_of_json(pool, item));
    const char *whole = json_is_array(value) ? text_string(&text) : text_of_json(pool, value);
    return sorted_text(pool, span_of(whole), CUT_LINES, 0);
}

bool differs_only_in_order(Pool *pool, const json_t *a, const json_t *b, const char *key)
{
    return a && b && json_typeof(a) == json_typeof(b) && json_array_size(a) == json_array_size(b) &&
           same_text(sorted_value(pool, a, key), sorted_value(pool, b, key));
}
