/* Matches live text against desired text in which some parts are wildcards. */
#include "compare/pattern.h"

/* This marks a wildcard. Unicode will never assign the character, and it is valid in JSON. */
#define WILDCARD "\xEF\xB7\x90"

static bool matches(const char *pattern, const char *text)
{
    const char *wildcard = strstr(pattern, WILDCARD);
    if (!wildcard)
        return same_text(pattern, text);
    if (strncmp(pattern, text, (size_t)(wildcard - pattern)) != 0)
        return false;
    text += wildcard - pattern;
    for (pattern = wildcard + strlen(WILDCARD); (wildcard = strstr(pattern, WILDCARD));
         pattern = wildcard + strlen(WILDCARD)) {
        const char *found = find_bytes(text, strlen(text), pattern, (size_t)(wildcard - pattern));
        if (!found)
            return false;
        text = found + (wildcard - pattern);
    }
    return strlen(text) >= strlen(pattern) &&
           same_text(text + strlen(text) - strlen(pattern), pattern);
}

static bool json_matches(const json_t *pattern, const json_t *json)
{
    const char *key;
    const json_t *child;
    if (json_is_string(pattern) && json_is_string(json))
        return matches(json_string_value(pattern), json_string_value(json));
    if (!json || json_typeof(pattern) != json_typeof(json) ||
        !(json_is_object(json) || json_is_array(json)))
        return same_json(pattern, json);
    EACH_FIELD (key, child, pattern)
        if (!json_matches(child, json_object_get(json, key)))
            return false;
    EACH_ITEM (child, pattern)
        if (!json_matches(child, json_array_get(json, child_index)))
            return false;
    return json_object_size(pattern) == json_object_size(json) &&
           json_array_size(pattern) == json_array_size(json);
}

static bool text_matches(Pool *pool, const char *pattern, const char *text, bool as_json)
{
    if (!as_json || same_text(pattern, text))
        return matches(pattern, text);
    const json_t *parsed = parse_json(pool, pattern, strlen(pattern), NULL);
    if (!parsed)
        return matches(pattern, text);
    return json_matches(parsed, parse_json(pool, text, strlen(text), NULL));
}

Equality pattern_equality(Pool *pool, Value desired, Value live)
{
    Equality if_matched = SAME;
    Text pattern = {.pool = pool};
    text_add(&pattern, desired.kind == VALUE_TEXT ? desired.text : "");
    for (size_t i = 0; desired.kind == VALUE_PATTERN && i < desired.count; i++) {
        text_add(&pattern, desired.items[i].kind == VALUE_TEXT ? desired.items[i].text : WILDCARD);
        if_matched = desired.items[i].kind == VALUE_UNKNOWN ? UNSURE : if_matched;
    }
    const char *text = live.kind == VALUE_TEXT ? live.text : "";
    bool matched = text_matches(pool, text_string(&pattern), text, desired.marks & MARK_JSON);
    return matched ? if_matched : DIFFERENT;
}

Value pattern_fill(Pool *pool, Value pattern, const char **unknown_reason)
{
    Text text = {.pool = pool};
    for (size_t i = 0; i < pattern.count; i++) {
        Value part = pattern.items[i];
        if (part.kind != VALUE_TEXT && part.count == 0) {
            *unknown_reason = why_unknown(part);
            text_add(&text, "...");
            continue;
        }
        part = part.kind == VALUE_TEXT ? part : value_as_text(pool, part.items[0]);
        text_add_bytes(&text, part.count ? part.text : "", part.count);
    }
    return value_built(&text);
}
