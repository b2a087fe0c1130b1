/* Recognises the names that mark a value as secret, such as DB_PASSWORD or apiKey. */
#include "secrets/by_name.h"

enum { LONGEST_WORD = 32, SHORTEST_GENERATED = 8 };

typedef struct {
    char text[LONGEST_WORD + 1];
} Word;

/* These count as the end of a longer word too, as in CLIENTSECRET. */
static const char *const secret_endings[] = {
    "passwd",     "passphrase", "passcode",  "token",      "secret",  "credential", "credentials",
    "apikey",     "accesskey",  "secretkey", "privatekey", "privkey", "authkey",    "masterkey",
    "licensekey", "masterauth", "bindpw",    "rootpw",     NULL};

/* The words that make a key a secret, as in apiKey. Many keys, such as topologyKey, are none. */
static const char *const kinds_of_secret_key[] = {
    "api",        "access",  "secret",  "private",      "account", "shared",
    "encryption", "signing", "license", "licence",      "master",  "auth",
    "session",    "hmac",    "admin",   "subscription", NULL};

/* These name a harmless setting as often as a secret, so the value has to decide. */
static const char *const doubtful_words[] = {"auth",   "pw",     "pat", "psk", "salt",
                                             "pepper", "cookie", "jwt", "sig", "signature",
                                             "creds",  "bearer", NULL};

/* Any other word that ends in "pass", such as SMTPPASS, is taken to be a password. */
static const char *const other_passes[] = {"bypass",    "compass", "askpass",  "proxypass",
                                           "multipass", "lowpass", "highpass", NULL};

/* A name that ends in one of these tells something about a secret, as PASSWORD_FILE does. */
static const char *const describing_words[] = {"name", "namespace", "file",   "path",     "dir",
                                               "ttl",  "timeout",   "expiry", "lifetime", "length",
                                               "type", "endpoint",  NULL};

/* As the P of dbPassword, and the T of APIToken. A letter comes before it. */
static bool starts_word(const char *at)
{
    return is_upper(*at) && (!is_upper(at[-1]) || (is_letter(at[1]) && !is_upper(at[1])));
}

/* Cuts the last word off dbPassword or DB_PASSWORD, and gives its end in lower case. */
static Word take_last_word(Span *name)
{
    const char *end = name->end;
    while (end > name->start && !is_letter(end[-1]))
        end--;
    const char *at = end;
    while (at > name->start && is_letter(at[-1]) && !(at < end && starts_word(at)))
        at--;
    name->end = at;
    Word word = {""};
    at = end - at > LONGEST_WORD ? end - LONGEST_WORD : at;
    for (size_t i = 0; at + i < end; i++)
        word.text[i] = (char)(at[i] | 0x20);
    return word;
}

static bool is_secret_word(const Word *word)
{
    Span span = span_of(word->text);
    for (const char *const *ending = secret_endings; *ending; ending++)
        if (span_ends_with(span, *ending))
            return true;
    for (const char *const *kind = kinds_of_secret_key; *kind; kind++)
        if (starts_with(word->text, *kind) && same_text(word->text + strlen(*kind), "key"))
            return true;
    return span_is(span, "pwd") || strstr(word->text, "password") ||
           (span_ends_with(span, "pass") && !is_one_of(word->text, other_passes));
}

bool looks_generated(Span value)
{
    bool has_letter = false;
    bool has_other = false;
    for (const char *at = value.start; at < value.end && !(has_letter && has_other); at++) {
        has_letter |= is_letter(*at);
        has_other |= is_digit(*at) || is_among(*at, "+=:!") ||
                     (at > value.start && is_upper(*at) && is_letter(at[-1]) && !is_upper(at[-1]));
    }
    return has_letter && has_other && span_length(value) >= SHORTEST_GENERATED;
}

static bool is_number_text(Span value)
{
    return value.start + strspn(value.start, "0123456789") >= value.end;
}

/* As in --use-token=true. Masking these would hide every text that holds the word. */
static bool is_switch(Span value)
{
    return span_is(value, "true") || span_is(value, "false") || span_is(value, "null");
}

static bool ends_in_secret_name(Span name, Span value)
{
    Word last = take_last_word(&name);
    Word before = take_last_word(&name);
    if (is_one_of(last.text, (const char *[]){"key", "keys", NULL})) {
        bool is_file = *value.start == '/' && find_bytes(value.start, span_length(value), ".", 1);
        return is_one_of(before.text, kinds_of_secret_key) && !is_file;
    }
    /* MAX_TOKENS is a count, and imagePullSecrets holds the names of Secrets. */
    if (ends_with(last.text, "tokens") || same_text(last.text, "secrets"))
        return !is_number_text(value) && !same_text(before.text, "pull");
    return is_secret_word(&last) || same_text(last.text, "authorization") ||
           (is_one_of(last.text, doubtful_words) && looks_generated(value));
}

bool describes_secret(Span name)
{
    Word last = take_last_word(&name);
    Word before = take_last_word(&name);
    /* A token is fetched from its URL, whereas another secret's URL may be the secret itself. */
    if (same_text(last.text, "url") || same_text(last.text, "uri"))
        return same_text(before.text, "token");
    return is_one_of(last.text, describing_words);
}

/* As in DB_PASSWORD_PROD or API_KEY_PROD. */
static bool has_secret_word(Span name)
{
    if (describes_secret(name))
        return false;
    for (bool precedes_key = false; span_length(name);) {
        Word word = take_last_word(&name);
        if (is_secret_word(&word) || (precedes_key && is_one_of(word.text, kinds_of_secret_key)))
            return true;
        precedes_key = same_text(word.text, "key");
    }
    return false;
}

static bool is_in_capitals(Span name)
{
    const char *at = name.start;
    while (at < name.end && (is_upper(*at) || !is_letter(*at)))
        at++;
    return at == name.end;
}

/*
 * This is stricter than is_secret_variable(). One wrong guess here hides a whole file, and files
 * are full of names such as topologyKey and secretRef. So the secret word must come last, unless
 * the setting looks like a variable, as those of a .env file do.
 */
bool is_secret_setting(Span name, Span value)
{
    if (is_switch(value))
        return false;
    if (span_ends_with(name, "_KEY") || ends_in_secret_name(name, value))
        return true;
    return find_bytes(name.start, span_length(name), "_", 1) && !is_number_text(value) &&
           (is_in_capitals(name) || looks_generated(value)) && has_secret_word(name);
}

bool is_secret_variable(Span name, Span value)
{
    Span rest = name;
    Word last = take_last_word(&rest);
    return !is_switch(value) && (same_text(last.text, "key") || ends_in_secret_name(name, value) ||
                                 has_secret_word(name));
}
