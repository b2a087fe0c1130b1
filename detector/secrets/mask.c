/* Masks the strings that hold a known secret, or that look as if they hold one. */
#include "secrets/mask.h"

#include "secrets/in_text.h"

/* A shorter secret is hidden only where it stands alone: too much text would contain it. */
enum { SHORTEST_PART = 4 };

Masker masker_new(Pool *pool, const json_t *known)
{
    return (Masker){pool, known, search_new(pool, known, SHORTEST_PART)};
}

static bool is_secret(const Masker *masker, const json_t *string)
{
    const char *text = json_string_value(string);
    return json_object_get(masker->known, text) ||
           search_finds(masker->search, text, json_string_length(string)) ||
           text_holds_secret(masker->pool, text);
}

static const json_t *mask_members(const Masker *masker, const json_t *map)
{
    json_t *copy = new_object(masker->pool);
    bool changed = false;
    const char *key;
    const json_t *member;
    EACH_FIELD (key, member, map) {
        const json_t *masked = mask_value(masker, member);
        changed |= masked != member;
        put(masker->pool, copy, key, masked);
    }
    return changed ? copy : map;
}

/* A list of strings may be a command line, as in [--password, x]. */
static const json_t *mask_items(const Masker *masker, const json_t *list)
{
    json_t *copy = new_array(masker->pool);
    CommandLine line = {0};
    bool changed = false;
    const json_t *item;
    EACH_ITEM (item, list) {
        const char *word = json_is_string(item) ? json_string_value(item) : "";
        const json_t *masked = command_line_takes_secret(&line, span_of(word))
                                   ? new_text(masker->pool, MASK)
                                   : mask_value(masker, item);
        changed |= masked != item;
        append(masker->pool, copy, masked);
    }
    return changed ? copy : list;
}

const json_t *mask_value(const Masker *masker, const json_t *json)
{
    if (json_is_string(json))
        return is_secret(masker, json) ? new_text(masker->pool, MASK) : json;
    if (json_is_object(json))
        return mask_members(masker, json);
    return json_is_array(json) ? mask_items(masker, json) : json;
}

const json_t *mask_message(const Masker *masker, const json_t *message)
{
    const char *text = json_string_value(message);
    bool holds_secret = text && (search_finds(masker->search, text, json_string_length(message)) ||
                                 message_holds_secret(text));
    return holds_secret ? new_text(masker->pool, MASK) : message;
}
