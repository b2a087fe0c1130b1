/* Looks for each form of secret in a text, and in the base64 that the text holds. */
#include "secrets/forms.h"

#include "base/base64_text.h"

enum { SHORTEST_ENCODED = 16 };

static bool has_any_form(const char *text, bool colons)
{
    return has_address_with_secret(text) || has_secret_setting(text, colons) ||
           has_secret_argument(text) || has_known_credential(text);
}

/*
 * A manifest of a Secret, in JSON or YAML, gives its data away under any key. Tools keep such
 * copies in annotations.
 */
static bool is_secret_manifest(const char *text)
{
    static const char *const kinds[] = {"kind: Secret\n", "\"kind\":\"Secret\"",
                                        "\"kind\": \"Secret\""};
    bool is_secret = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        is_secret |= strstr(text, kinds[i]) != NULL;
    return strstr(text, "stringData\":") || strstr(text, "stringData:") ||
           (is_secret &&
            (strstr(text, "\"data\":") || strstr(text, "\ndata:") || strstr(text, " data:")));
}

static bool plainly_holds_secret(const char *text)
{
    return has_any_form(text, true) || is_secret_manifest(text);
}

/* Private keys, kubeconfigs and Docker configurations often travel as base64. */
bool text_holds_secret(Pool *pool, const char *text)
{
    if (plainly_holds_secret(text))
        return true;
    for (const char *at = text; (at = strpbrk(at, BASE64_DIGITS));) {
        Span run = {at, at + strspn(at, BASE64_DIGITS)};
        const char *decoded = span_length(run) >= SHORTEST_ENCODED
                                  ? decode_base64_text(pool, at, span_length(run))
                                  : NULL;
        if (decoded && plainly_holds_secret(decoded))
            return true;
        at = run.end;
    }
    return false;
}

bool message_holds_secret(const char *message)
{
    return has_any_form(message, false);
}
