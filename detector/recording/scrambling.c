/* Alters secrets but keeps their form, and withholds what an operator has made from them. */
#include "recording/scrambling.h"

#include "base/base64_text.h"
#include "recording/recording.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERIC LETTERS "0123456789"

/* A shorter word of a Secret could stand in an object by chance. */
enum { SHORTEST_SECRET_WORD = 8, SHORTEST_HASH = 6 };

/* ---- Altering ---- */

/* Hexadecimal stays hexadecimal, and a number seldom grows, so that a port stays one. */
static char other_character(char c, bool leads_number)
{
    static const char from[] = ALPHANUMERIC;
    static const char to[] = "defabcnopqrstuvwxyzghijklmDEFABCNOPQRSTUVWXYZGHIJKLM1212345678";
    if (c == '1' && leads_number)
        return c;
    return to[strchr(from, c) - from];
}

/* A map may have tokens or the ids of clients as its keys. A setting has digits only at its end. */
static bool has_early_digit(const char *word, size_t length)
{
    return length >= SHORTEST_SECRET_WORD && strspn(word, LETTERS) + 3 < length;
}

/* Whether the word is part of a key of YAML, JSON or a file of settings, or is a URL's scheme. */
static bool is_in_key(const char *text, const char *word)
{
    const char *end = word + strspn(word, ALPHANUMERIC "_.-"), *start = word;
    while (start > text && strchr(ALPHANUMERIC "_.- ", start[-1]))
        start--;
    const char *sign = end + strspn(end, " ");
    if (starts_with(end, "://") || starts_with(end, "\":"))
        return true;
    /* A text of one line is a password, even if it looks like a setting. */
    if (!strchr(text, '\n'))
        return false;
    return (*end == ':' && strchr(" \r\n", end[1])) ||
           ((start == text || start[-1] == '\n') && *sign == '=' && !strchr("=\r\n", sign[1]));
}

/* Keys and switches stay, since they decide what the operator makes. So do the words of `kept`. */
static json_t *scrambled_text(Pool *pool, const char *text, const char *kept)
{
    static const char *const switches[] = {"true", "false", "True", "False", "null", NULL};
    char *copy = copy_bytes(pool, text, strlen(text));
    for (size_t at = 0, length; text[at]; at += length ? length : 1) {
        at += text[at] == '\\' && text[at + 1] && strchr("nrt", text[at + 1]) ? 2 : 0;
        length = strspn(text + at, ALPHANUMERIC);
        const char *word = copy_bytes(pool, text + at, length);
        if (!text[at])
            break;
        if (!length || is_one_of(word, switches) ||
            (is_in_key(text, text + at) && !has_early_digit(word, length)) || strstr(kept, word))
            continue;
        for (size_t i = 0; i < length; i++)
            copy[at + i] = other_character(word[i], !i && is_digit(word[1]));
    }
    return new_text(pool, copy);
}

typedef struct {
    Pool *pool;
    const json_t *object;
    const json_t *recorded;
    json_t *originals;
} Scrambling;

static const json_t *scramble_if_masked(const json_t *part, const json_t *masked, void *context)
{
    const Scrambling *scrambling = context;
    if (!json_is_string(part) || same_json(part, masked))
        return part;
    json_t *altered =
        scrambled_text(scrambling->pool, json_string_value(part), json_string_value(masked));
    put(scrambling->pool, scrambling->originals, json_string_value(altered), part);
    return altered;
}

/* A password has no form to keep, so its signs and its length change too. */
static json_t *scrambled_value(Pool *pool, const char *key, const char *text)
{
    json_t *scrambled = scrambled_text(pool, text, "");
    if (!strstr(key, "pass") && !strstr(key, "PASS") && !strstr(key, "Pass"))
        return scrambled;
    if (strstr(key, "htpasswd") || strchr(text, '\n') || !*text)
        return scrambled;
    char *copy = copy_bytes(pool, json_string_value(scrambled), json_string_length(scrambled));
    for (char *at = copy; *(at += strspn(at, ALPHANUMERIC));)
        *at = 'x';
    return new_text(pool, format_text(pool, "%sx", copy));
}

/* The server joins stringData to data. What is no text is altered as base64, which it stays. */
static json_t *scrambled_secret(Pool *pool, const json_t *secret)
{
    json_t *copy = deep_copy(pool, secret), *texts = new_object(pool);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, dig(secret, "data")) {
        const char *stored = text_of_json(pool, value);
        const char *plain = decode_base64_text(pool, stored, strlen(stored));
        put(pool, plain ? texts : dig(copy, "data"), key,
            plain ? scrambled_value(pool, key, plain) : scrambled_text(pool, stored, ""));
    }
    EACH_FIELD (key, value, dig(secret, "stringData"))
        put(pool, texts, key, scrambled_value(pool, key, text_of_json(pool, value)));
    put(pool, copy, "stringData", texts);
    return copy;
}

static json_t *scrambling_job(Pool *pool, const void *context)
{
    Scrambling scrambling = *(const Scrambling *)context;
    const json_t *object = scrambling.object;
    scrambling.pool = pool;
    scrambling.originals = new_object(pool);
    json_t *altered =
        same_text(dig_text(object, "kind"), "Secret")
            ? scrambled_secret(pool, object)
            : with_parts_changed(pool, object,
                                 content_without_secrets(pool, object, scrambling.recorded),
                                 scramble_if_masked, &scrambling);
    return deep_copy(pool,
                     pack(pool, "{sOsO}", "object", altered, "originals", scrambling.originals));
}

json_t *copy_scrambling_secrets(const json_t *object, const json_t *recorded)
{
    json_t *copy = NULL;
    pool_run_json(&copy, scrambling_job, &(Scrambling){NULL, object, recorded}, NULL);
    return copy;
}

/* ---- Withholding ---- */

typedef struct {
    Pool *pool;
    const char *secrets; /* Each of these is JSON. */
    const char *public;
    const char *first_run;
    const char *second_run;
    bool keeps_only_public;
} Withholding;

/* Whether a name has no part that could be a hash, or a word of a secret. */
static bool is_plain_name(const Withholding *withholding, const char *name)
{
    for (size_t length; *name; name += length ? length : 1) {
        length = strspn(name, ALPHANUMERIC);
        const char *word = copy_bytes(withholding->pool, name, length);
        if (length > 3 && !strstr(withholding->public, word) &&
            (strstr(withholding->secrets, word) ||
             (length >= SHORTEST_HASH && word[strspn(word, LETTERS)])))
            return false;
    }
    return true;
}

/* An operator may copy a key of a file of settings, which is the same in both runs. */
static bool may_be_shown(const Withholding *withholding, const char *text, bool is_name)
{
    if (strstr(text, MARK_START))
        return false;
    if (strstr(withholding->public,
               encode_json(withholding->pool, new_text(withholding->pool, text))))
        return true;
    if (strlen(text) >= SHORTEST_SECRET_WORD && strstr(withholding->secrets, text))
        return false;
    return !withholding->keeps_only_public || (is_name && is_plain_name(withholding, text));
}

/* In these maps the keys are data too. */
static bool has_secret_key(const Withholding *withholding, const json_t *map, const char *own_key)
{
    static const char *const maps[] = {"labels",      "annotations", "data",         "binaryData",
                                       "matchLabels", "selector",    "nodeSelector", NULL};
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, is_one_of(own_key, maps) ? map : NULL) {
        const char *member = format_text(withholding->pool, "\"%s\":", key);
        if (!strstr(withholding->first_run, member) || !strstr(withholding->second_run, member) ||
            !may_be_shown(withholding, key, true))
            return true;
    }
    return false;
}

/* A finding shows a whole live text or list of texts, so no part of such a one is compared. */
static json_t *withheld(const Withholding *withholding, const json_t *part, const char *own_key)
{
    static const char *const names[] = {"apiVersion", "kind",      "name", "namespace",
                                        "protocol",   "mountPath", NULL};
    Pool *pool = withholding->pool;
    json_t *mark = new_text(pool, SECRET);
    if (json_is_string(part))
        return may_be_shown(withholding, json_string_value(part), is_one_of(own_key, names))
                   ? (json_t *)part
                   : mark;
    if (json_is_number(part) && withholding->keeps_only_public)
        return strlen(encode_json(pool, part)) > 1 &&
                       strstr(withholding->secrets, encode_json(pool, part))
                   ? mark
                   : (json_t *)part;
    if (!json_is_object(part) && !json_is_array(part))
        return (json_t *)part;
    json_t *copy = json_is_array(part) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        put(pool, copy, key, withheld(withholding, child, key));
    EACH_ITEM (child, part) {
        json_t *item = withheld(withholding, child, "");
        append(pool, copy, same_json(dig(item, "name"), mark) ? mark : item);
    }
    bool is_list_of_texts = json_is_string(json_array_get(part, 0));
    return has_secret_key(withholding, part, own_key) ||
                   (is_list_of_texts && has_text_item(copy, SECRET))
               ? mark
               : copy;
}

json_t *with_secret_data_withheld(Pool *pool, const json_t *objects, RunPair pair,
                                  const json_t *resource, const json_t *trials)
{
    const json_t *unaltered = dig(trials, "withoutScrambling");
    const json_t *public =
        pack(pool, "[OO?O?]", users_parts(pool, resource), dig(trials, "environment"), unaltered);
    Withholding withholding = {
        pool,
        encode_json(pool, with_secrets_decoded(pool, dig(trials, "secrets"))),
        format_text(pool, "%s%s", encode_json(pool, public),
                    encode_json(pool, identity_json(pool, identity_of(resource)))),
        encode_json(pool, pair.first),
        encode_json(pool, pair.second),
        unaltered != NULL};
    json_t *kept = new_array(pool);
    const json_t *object;
    EACH_ITEM (object, objects) {
        json_t *copy = withheld(&withholding, object, "");
        put(pool, copy, "apiVersion", dig(object, "apiVersion"));
        put(pool, copy, "kind", dig(object, "kind"));
        put(pool, dig(copy, "metadata"), "namespace", dig(object, "metadata.namespace"));
        append(pool, kept, copy);
    }
    return kept;
}
