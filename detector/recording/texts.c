/* Searches and changes the names and texts in an operator's objects. */
#include "recording/texts.h"

#include "secrets/span.h"

const char *plain_name(Pool *pool, const char *name)
{
    Text plain = {.pool = pool};
    for (; *name; name++)
        if (is_letter(*name) || is_digit(*name))
            text_add_bytes(&plain, &(char){(char)(is_letter(*name) ? *name | 0x20 : *name)}, 1);
    return text_string(&plain);
}

/* Whether a word goes on at `at`, which follows a letter. A new one starts at the H of TLSHash. */
static bool continues_word(const char *at)
{
    return is_letter(*at) &&
           (!is_upper(*at) || (is_upper(at[-1]) && (!is_letter(at[1]) || is_upper(at[1]))));
}

/* A space in `word` stands for whatever parts two words of the name. */
static bool starts_with_word(const char *name, const char *word)
{
    for (; *word; word++) {
        if (*word == ' ')
            name += is_among(*name, "-_.");
        else if (!is_letter(*name) || (*name++ | 0x20) != *word)
            return false;
    }
    return !continues_word(name);
}

bool name_has_word(const char *name, const char *const *words)
{
    for (const char *at = name; *at; at++) {
        if (at > name && is_letter(at[-1]) && continues_word(at))
            continue;
        for (const char *const *word = words; *word; word++)
            if (starts_with_word(at, *word))
                return true;
    }
    return false;
}

const char *text_of_json(Pool *pool, const json_t *value)
{
    if (!value)
        return "";
    return json_is_string(value) ? json_string_value(value) : encode_json(pool, value);
}

json_t *lines_of(Pool *pool, const json_t *text)
{
    json_t *lines = new_array(pool);
    for (const char *at = json_string_value(text); at;) {
        const char *end = strchr(at, '\n');
        append(pool, lines, new_bytes(pool, at, end ? (size_t)(end - at) : strlen(at)));
        at = end ? end + 1 : NULL;
    }
    return lines;
}

static const char *replace_in(Pool *pool, const char *text, const char *old,
                              const char *replacement)
{
    Text result = {.pool = pool};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
        text_add_bytes(&result, text, (size_t)(at - text));
        text_add(&result, replacement);
    }
    if (!result.bytes)
        return text;
    text_add(&result, text);
    return text_string(&result);
}

static bool holds_text(const json_t *value, const char *text)
{
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        if (strstr(key, text) || holds_text(part, text))
            return true;
    EACH_ITEM (part, value)
        if (holds_text(part, text))
            return true;
    return json_is_string(value) && strstr(json_string_value(value), text);
}

json_t *replace_text(Pool *pool, const json_t *value, const char *old, const char *replacement)
{
    if (!*old || !holds_text(value, old))
        return (json_t *)value;
    if (json_is_string(value))
        return new_text(pool, replace_in(pool, json_string_value(value), old, replacement));
    json_t *copy = json_is_array(value) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        put(pool, copy, replace_in(pool, key, old, replacement),
            replace_text(pool, part, old, replacement));
    EACH_ITEM (part, value)
        append(pool, copy, replace_text(pool, part, old, replacement));
    return copy;
}

typedef struct {
    const json_t *value;
    const char *old;
    const char *replacement;
} Replacing;

static json_t *replace_job(Pool *pool, const void *context)
{
    const Replacing *call = context;
    return deep_copy(pool, replace_text(pool, call->value, call->old, call->replacement));
}

json_t *copy_replacing_text(const json_t *value, const char *old, const char *replacement)
{
    json_t *copy = NULL;
    pool_run_json(&copy, replace_job, &(Replacing){value, old, replacement}, NULL);
    return copy;
}

static const char *name_of_entry(const json_t *entry)
{
    return dig_text(entry, dig(entry, "kind") && dig(entry, "metadata") ? "metadata.name" : "name");
}

static const json_t *counterpart_of(const json_t *entry, size_t index, const json_t *list)
{
    const json_t *other;
    if (!name_of_entry(entry))
        return json_array_get(list, index);
    EACH_ITEM (other, list)
        if (same_text(name_of_entry(other), name_of_entry(entry)) &&
            same_json(dig(other, "kind"), dig(entry, "kind")))
            return other;
    return NULL;
}

json_t *with_parts_changed(Pool *pool, const json_t *value, const json_t *other, PartChange change,
                           void *context)
{
    if (json_is_string(other))
        return (json_t *)change(value, other, context);
    if (!other || (!json_is_object(value) && !json_is_array(value)))
        return (json_t *)value;
    json_t *copy = json_is_array(value) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        put(pool, copy, key, with_parts_changed(pool, part, field_of(other, key), change, context));
    EACH_ITEM (part, value)
        append(pool, copy,
               with_parts_changed(pool, part, counterpart_of(part, part_index, other), change,
                                  context));
    return copy;
}
