/* Masks the strings that hold a known secret, or that look as if they hold one. */
#include "secrets/mask.h"

#include "base/path.h"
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

/* A Secret also holds plain words, such as "port", which many a field's name has inside it. */
bool is_secret_key(const Masker *masker, const char *key)
{
    return search_finds(masker->search, key, strlen(key)) &&
           (json_object_get(masker->known, key) || strpbrk(key, "0123456789+=:!@-_./"));
}

static const json_t *mask_members(const Masker *masker, const json_t *map)
{
    json_t *copy = new_object(masker->pool);
    bool changed = false;
    const char *key;
    const json_t *member;
    EACH_FIELD (key, member, map) {
        const json_t *masked = mask_value(masker, member);
        bool hides_key = is_secret_key(masker, key);
        changed |= masked != member || hides_key;
        put(masker->pool, copy, hides_key ? MASK : key, masked);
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

const json_t *mask_path(const Masker *masker, const json_t *path)
{
    Pool *pool = masker->pool;
    const char *rest = json_string_value(path);
    Path parsed;
    if (!rest || !*rest || !json_object_size(masker->known) || path_parse(pool, rest, &parsed))
        return path;
    Text masked = {.pool = pool};
    for (size_t i = 0; i < parsed.count; i++) {
        bool is_quoted = starts_with(rest, "[\"");
        const char *end = rest + 1 + strcspn(rest + 1, *rest == '[' ? "]" : ".[");
        if (is_quoted)
            for (end = rest + 2; *end != '"'; end++)
                end += *end == '\\';
        end += is_quoted + (*rest == '[');
        /* Readers of a report go by "spec.template", which no user has named. */
        if (i && parsed.steps[i] && !same_text(parsed.steps[i], "template") &&
            is_secret_key(masker, parsed.steps[i]))
            text_add(&masked, "[\"" MASK "\"]");
        else
            text_add_bytes(&masked, rest, (size_t)(end - rest));
        rest = end;
    }
    return new_text(pool, text_string(&masked));
}

const json_t *mask_message(const Masker *masker, const json_t *message)
{
    const char *text = json_string_value(message);
    bool holds_secret = text && (search_finds(masker->search, text, json_string_length(message)) ||
                                 message_holds_secret(text));
    return holds_secret ? new_text(masker->pool, MASK) : message;
}

static bool pointer_holds_secret(const Masker *masker, const char *pointer)
{
    Text key = {.pool = masker->pool};
    for (const char *at = pointer; *at; at++) {
        if (*at == '~')
            text_add(&key, *++at == '1' ? "/" : "~");
        else if (*at != '/')
            text_add_bytes(&key, at, 1);
        if (at[1] && at[1] != '/')
            continue;
        if (is_secret_key(masker, text_string(&key)))
            return true;
        key = (Text){.pool = masker->pool};
    }
    return false;
}

/* A guard on one of these quotes the server's bookkeeping, which may equal a secret by chance. */
static const char *const harmless_guards[] = {"/metadata/uid", "/metadata/generation",
                                              "/metadata/resourceVersion", NULL};

bool patch_holds_secret(const Masker *masker, const json_t *patch)
{
    const json_t *operation;
    EACH_ITEM (operation, patch) {
        const json_t *value = field_of(operation, "value");
        if (!is_one_of(text_at(operation, "path"), harmless_guards) &&
            (mask_value(masker, value) != value ||
             pointer_holds_secret(masker, text_at(operation, "path"))))
            return true;
    }
    return false;
}
