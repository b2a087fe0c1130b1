/* Cuts secrets out of logs, messages and saved objects, and keeps the text around them. */
#include "recording/hiding.h"

#include "base/base64_text.h"
#include "recording/recording.h"
#include "secrets/by_name.h"
#include "secrets/in_text.h"
#include "secrets/mask.h"

/* A shorter secret is hidden only as a whole word, since it may be part of any other. */
enum { SHORTEST_PART = 8 };
/* Finding where a secret starts takes quadratic time, so no more of its line is kept. */
enum { LONGEST_KEPT = 400 };

typedef struct {
    const json_t *value;
    const json_t *holders;
    TextKind kind;
} HidingCall;

typedef struct {
    Pool *pool;
    json_t *known; /* Its keys are the secrets. */
    TextKind kind;
} Hider;

/* ---- Which texts are secret ---- */

/* A Secret also holds plain words, such as a database's name, which a log cannot do without. */
static void learn_from_data(const Hider *hider, const char *key, const char *plain,
                            const char *stored)
{
    if (!plain || is_secret_variable(span_of(key), span_of(plain)) ||
        looks_generated(span_of(plain))) {
        put(hider->pool, hider->known, stored, json_true());
        put(hider->pool, hider->known, plain ? plain : stored, json_true());
    }
}

static void learn_from_secret(const Hider *hider, const json_t *secret)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, dig(secret, "data")) {
        const char *stored = text_of_json(hider->pool, value);
        learn_from_data(hider, key, decode_base64_text(hider->pool, stored, strlen(stored)),
                        stored);
    }
    EACH_FIELD (key, value, dig(secret, "stringData"))
        learn_from_data(hider, key, text_of_json(hider->pool, value),
                        text_of_json(hider->pool, value));
}

static void learn_from_command_lines(const Hider *hider, const json_t *part)
{
    CommandLine line = {0};
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        learn_from_command_lines(hider, child);
    EACH_ITEM (child, part) {
        const char *word = json_is_string(child) ? json_string_value(child) : "";
        if (command_line_takes_secret(&line, span_of(word)))
            put(hider->pool, hider->known, word, json_true());
        learn_from_command_lines(hider, child);
    }
}

static void learn_from_holder(const Hider *hider, const json_t *holder)
{
    CompareContext context = {hider->pool, checked_options(hider->pool, NULL),
                              .secrets = hider->known};
    if (same_text(dig_text(holder, "kind"), "Secret")) {
        learn_from_secret(hider, holder);
    } else {
        learn_secrets_of_spec(&context, holder);
        learn_from_command_lines(hider, holder);
    }
}

/* ---- Texts ---- */

static bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c);
}

static const char *without_secret(Pool *pool, const char *text, const char *secret)
{
    size_t length = strlen(secret);
    if (!length || !strstr(text, secret))
        return text;
    Text rest = {.pool = pool};
    const char *from = text;
    for (const char *at; (at = strstr(from, secret)); from = at + length) {
        bool is_part = (at > text && is_word_character(at[-1])) || is_word_character(at[length]);
        text_add_bytes(&rest, from, (size_t)(at - from));
        text_add(&rest, length < SHORTEST_PART && is_part ? secret : MASK);
    }
    text_add(&rest, from);
    return text_string(&rest);
}

/* The longest goes first, since one secret may be a part of another. */
static const char *without_known_secrets(const Hider *hider, const char *text)
{
    Pool *pool = hider->pool;
    for (size_t below = SIZE_MAX, longest = 1; longest; below = longest) {
        const char *secret;
        const json_t *unused;
        longest = 0;
        EACH_FIELD (secret, unused, hider->known)
            if (strlen(secret) < below && strlen(secret) > longest)
                longest = strlen(secret);
        EACH_FIELD (secret, unused, hider->known)
            if (strlen(secret) == longest)
                text = without_secret(pool, text, secret);
    }
    return text;
}

static bool holds_secret(const Hider *hider, const char *text)
{
    return hider->kind == TEXTS_ARE_MESSAGES ? message_holds_secret(text)
                                             : text_holds_secret(hider->pool, text);
}

/* The length of the line's first words, up to the one with which it holds a secret. */
static size_t harmless_length(const Hider *hider, const char *line)
{
    size_t kept = 0;
    for (size_t end = 0; line[end] && end < LONGEST_KEPT; end++) {
        if (line[end] != ' ' && line[end] != '\t')
            continue;
        if (holds_secret(hider, copy_bytes(hider->pool, line, end)))
            break;
        kept = end + 1;
    }
    return kept;
}

/* Where a secret ends is not known, so the rest of its line goes with it. */
static json_t *hidden_text(const Hider *hider, const char *text)
{
    Pool *pool = hider->pool;
    Text shown = {.pool = pool}, untouched = {.pool = pool};
    bool is_in_key = false;
    for (const char *at = without_known_secrets(hider, text); *at;) {
        size_t length = strcspn(at, "\n");
        const char *line = copy_bytes(pool, at, length), *end = at[length] ? "\n" : "";
        bool is_secret = is_in_key || holds_secret(hider, line);
        text_add_bytes(&shown, line,
                       is_in_key   ? 0
                       : is_secret ? harmless_length(hider, line)
                                   : length);
        text_add(&shown, is_secret ? MASK : "");
        text_add(&shown, end);
        text_add(&untouched, is_secret ? "" : format_text(pool, "%s\n", line));
        if (strstr(line, "PRIVATE KEY-----"))
            is_in_key = !strstr(line, "-----END");
        at += length + strlen(end);
    }
    /* Some forms, such as the manifest of a Secret, show only in several lines together. */
    bool is_hidden_whole =
        hider->kind == TEXTS_ARE_VALUES &&
        (holds_secret(hider, text_string(&untouched)) || strstr(text, "stringData:"));
    return new_text(pool, is_hidden_whole ? MASK : text_string(&shown));
}

/* A weak password may be part of a name, and an object cannot do without its own. */
static json_t *hidden(const Hider *hider, const json_t *part)
{
    static const char *const names[] = {"apiVersion", "kind", "name", "namespace", NULL};
    Pool *pool = hider->pool;
    if (json_is_string(part))
        return hidden_text(hider, json_string_value(part));
    if (!json_is_object(part) && !json_is_array(part))
        return deep_copy(pool, part);
    json_t *copy = json_is_array(part) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        put(pool, copy, key,
            json_is_string(child) && is_one_of(key, names) ? deep_copy(pool, child)
                                                           : hidden(hider, child));
    EACH_ITEM (child, part)
        append(pool, copy, hidden(hider, child));
    return copy;
}

/* The probe makes up words such as "probe12a" for any field, and they are no secret. */
static bool is_made_up(const char *text)
{
    const char *number = starts_with(text, "probe") ? text + strlen("probe") : "";
    size_t digits = strspn(number, "0123456789");
    return digits && is_letter(number[digits]) && !number[digits + 1];
}

static json_t *hiding_job(Pool *pool, const void *context)
{
    const HidingCall *call = context;
    Hider learner = {pool, new_object(pool)}, hider = {pool, new_object(pool), call->kind};
    const json_t *each;
    const char *secret;
    EACH_ITEM (each, call->holders)
        learn_from_holder(&learner, each);
    EACH_FIELD (secret, each, learner.known) {
        if (is_made_up(secret))
            continue;
        /* A log in JSON has the secret with its quotes and line ends escaped. */
        const char *quoted = encode_json(pool, new_text(pool, secret));
        put(pool, hider.known, secret, json_true());
        put(pool, hider.known, copy_bytes(pool, quoted + 1, strlen(quoted) - 2), json_true());
    }
    return hidden(&hider, call->value);
}

json_t *copy_hiding_secrets(const json_t *value, const json_t *holders, TextKind kind)
{
    json_t *copy = NULL;
    pool_run_json(&copy, hiding_job, &(HidingCall){value, holders, kind}, NULL);
    return copy;
}
