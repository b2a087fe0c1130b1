/* Finds the values in a server's message, and drops them or replaces them with "...". */
#include "cluster/redaction.h"

#include <ctype.h>

#define HIDDEN "..."

enum { MAX_CAUSE_LENGTH = 300 };

/* `text` is at a double quote. */
static const char *after_quoted(const char *text)
{
    for (text++; *text && *text != '"'; text++)
        if (*text == '\\' && text[1])
            text++;
    return text + (*text == '"');
}

/* A value, in JSON or in Go's syntax, ends at the first ": " outside of its quotes and brackets. */
static const char *after_value(const char *text)
{
    int depth = 0;
    while (*text && (depth > 0 || !starts_with(text, ": "))) {
        depth += (strchr("{[(", *text) != NULL) - (strchr("}])", *text) != NULL);
        text = *text == '"' ? after_quoted(text) : text + 1;
    }
    return text;
}

static size_t length_of_any_prefix(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (starts_with(text, *prefixes))
            return strlen(*prefixes);
    return 0;
}

static size_t length_of_value_label(const char *text)
{
    static const char *const labels[] = {
        "Invalid value: ", "Unsupported value: ", "Duplicate value: ",
        "Not found: ",     "Too many: ",          NULL};
    return length_of_any_prefix(text, labels);
}

/*
 * The length of a phrase such as `unknown field "x"` at the start of the text, or 0. What it quotes
 * comes from the schema or the server's setup, so it is safe to show.
 */
static size_t length_of_harmless_quote(const char *text)
{
    static const char *const introductions[] = {"unknown field ", "duplicate field ", "webhook ",
                                                "supported values: ", NULL};
    const char *end = text + length_of_any_prefix(text, introductions);
    if (end == text || *end != '"')
        return 0;
    for (end = after_quoted(end); starts_with(end, ", \"");)
        end = after_quoted(end + 2);
    return (size_t)(end - text);
}

/* The length of the longest string within `json` that `text` begins with, as whole words. */
static size_t length_of_known_value(const char *text, const json_t *json)
{
    if (json_is_string(json)) {
        size_t length = strlen(json_string_value(json));
        bool matches = length > 2 && starts_with(text, json_string_value(json));
        return matches && !isalnum((unsigned char)text[length]) ? length : 0;
    }
    size_t longest = 0;
    size_t index;
    const char *key;
    json_t *member;
    json_array_foreach (json, index, member) {
        size_t length = length_of_known_value(text, member);
        longest = length > longest ? length : longest;
    }
    json_object_foreach ((json_t *)json, key, member) {
        size_t length = same_text(key, "op") ? 0 : length_of_known_value(text, member);
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* Append the next word or punctuation mark, or hide the next value. Returns the rest. */
static const char *redact_next(Buffer *buffer, const char *text, const json_t *patch)
{
    size_t label = length_of_value_label(text);
    if (label) {
        buffer_add(buffer, text, label - strlen(": "));
        return after_value(text + label);
    }
    size_t hidden =
        *text == '"' ? (size_t)(after_quoted(text) - text) : length_of_known_value(text, patch);
    if (hidden) {
        buffer_add_text(buffer, HIDDEN);
        return text + hidden;
    }
    size_t kept = length_of_harmless_quote(text);
    if (!kept)
        for (kept = 1; isalnum((unsigned char)text[0]) && isalnum((unsigned char)text[kept]);)
            kept++;
    buffer_add(buffer, text, kept);
    return text + kept;
}

void buffer_add_redacted(Buffer *buffer, const char *message, const json_t *patch)
{
    size_t limit = buffer->length + MAX_CAUSE_LENGTH;
    /* A second line is a diff of the object, and a brace or "map[" begins a dump of it. */
    while (*message && *message != '\n') {
        bool is_within_character = (*message & 0xc0) == 0x80;
        if (*message == '{' || starts_with(message, "map[") ||
            (buffer->length > limit && !is_within_character)) {
            buffer_add_text(buffer, HIDDEN);
            return;
        }
        message = redact_next(buffer, message, patch);
    }
}
