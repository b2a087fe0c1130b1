/* Recognises the credentials that show what they are: private keys, JWTs and prefixed tokens. */
#include "secrets/forms.h"

static const char *const markers[] = {
    "PRIVATE KEY-----",
    "PRIVATE KEY BLOCK-----",
    "PuTTY-User-Key-File-",
    "AGE-SECRET-KEY-1",
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
    /* These start the password hashes of htpasswd files. */
    "$2a$",
    "$2b$",
    "$2y$",
    "$apr1$",
    "$argon2",
};

/* A prefix that ordinary names may have too counts only before a long tail. */
static const struct {
    const char *prefix;
    size_t shortest_tail;
} token_forms[] = {
    {"ghp_", 8},        {"gho_", 8},     {"ghu_", 8},    {"ghs_", 8},      {"ghr_", 8},
    {"github_pat_", 8}, {"glpat-", 8},   {"glrt-", 8},   {"gldt-", 8},     {"glsa_", 8},
    {"xoxb-", 8},       {"xoxp-", 8},    {"xoxa-", 8},   {"xapp-", 16},    {"sk_live_", 8},
    {"sk_test_", 8},    {"rk_live_", 8}, {"whsec_", 8},  {"dckr_pat_", 8}, {"dop_v1_", 8},
    {"sha256~", 8},     {"ya29.", 8},    {"GOCSPX-", 8}, {"AIza", 16},     {"AKIA", 16},
    {"hvs.", 20},       {"SG.", 20},     {"npm_", 32},   {"hf_", 32},      {"pypi-", 64},
    {"sk-", 32},
};

static bool is_token_character(char c)
{
    return is_name_character(c) || c == '-';
}

static Span token_at(const char *at)
{
    Span token = {at, at};
    while (is_token_character(*token.end) && span_length(token) < LONGEST_CREDENTIAL)
        token.end++;
    return token;
}

static bool starts_prefixed_token(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(token_forms); i++) {
        const char *prefix = token_forms[i].prefix;
        if (*at != *prefix || !starts_with(at, prefix))
            continue;
        Span tail = token_at(at + strlen(prefix));
        if (span_length(tail) >= token_forms[i].shortest_tail &&
            (token_forms[i].shortest_tail <= 16 || looks_generated(tail)))
            return true;
    }
    return false;
}

/* A JWT starts with JSON in base64, and so with eyJ. A dot follows each part but the last. */
static bool starts_jwt(const char *at)
{
    if (!starts_with(at, "eyJ"))
        return false;
    while (is_token_character(*at))
        at++;
    return *at == '.' && is_token_character(at[1]);
}

bool has_known_credential(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (strstr(text, markers[i]))
            return true;
    for (const char *at = text; *at; at++)
        if (is_letter(*at) && (at == text || !is_token_character(at[-1])) &&
            (starts_jwt(at) || starts_prefixed_token(at)))
            return true;
    return false;
}
