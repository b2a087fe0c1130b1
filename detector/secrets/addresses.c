/* Recognises the credentials in URLs and in the addresses of databases. */
#include "secrets/forms.h"

enum { LONGEST_USER_NAME = 24 };

static bool is_port(const char *at)
{
    size_t digits = strspn(at, "0123456789");
    return digits && digits <= 5 && (!at[digits] || is_among(at[digits], "/?#,;\"' \n"));
}

static bool has_at_sign_before(const char *at, const char *stops)
{
    for (size_t i = 0; i < LONGEST_CREDENTIAL && at[i] && !is_among(at[i], stops); i++)
        if (at[i] == '@')
            return i > 0 && !starts_with(at + i, "@sha256:");
    return false;
}

/* The path of a web address often holds an @, but seldom straight after a generated first step. */
static bool is_rest_of_password(const char *slash)
{
    return *slash == '/' && has_at_sign_before(slash + 1, "/?#,;\" \n") &&
           looks_generated((Span){slash + 1, strchr(slash, '@')});
}

/* `scheme` ends where "://" starts. A password may hold any character, even a slash or a space. */
static bool url_has_secret(Span scheme)
{
    const char *start = scheme.end + strlen("://");
    Span user = {start, start + strcspn(start, ":/@?#[ \n")};
    bool is_web = span_ends_with(scheme, "http") || span_ends_with(scheme, "https");
    if (*user.end == '@')
        return span_length(literal_at(start)) && (is_web || span_ends_with(scheme, "nats")) &&
               (looks_generated(user) || span_length(user) > LONGEST_USER_NAME);
    const char *password = user.end + 1;
    if (*user.end != ':' || starts_with(password, "$(") || starts_with(password, "${"))
        return false;
    if (!is_port(password))
        return has_at_sign_before(password, "\n");
    /* In db:5432/a@b the digits may be a port, or may start a password. */
    if (find_bytes(user.start, span_length(user), ".", 1))
        return false;
    return is_web ? is_rest_of_password(password + strspn(password, "0123456789"))
                  : has_at_sign_before(password, ",;\" \n");
}

/* As in user:password@host, but not an image's name:tag@sha256: or a URL's host:port/path@. */
static bool has_password_before(const char *text, const char *at_sign)
{
    const char *start = at_sign;
    const char *colon = NULL;
    while (start > text && at_sign - start < LONGEST_CREDENTIAL && !is_among(start[-1], "\" \n") &&
           !span_ends_with((Span){text, start}, "://"))
        colon = *--start == ':' ? start : colon;
    if (!colon || at_sign[-1] == ':' || starts_with(at_sign, "@sha256:") ||
        starts_with(at_sign, "@sha512:") || starts_with(start, "mailto:"))
        return false;
    bool is_go_dsn = starts_with(at_sign, "@tcp(") || starts_with(at_sign, "@unix(");
    bool is_path = find_bytes(start, (size_t)(colon - start), "/", 1) || is_port(colon + 1);
    return (is_go_dsn || !is_path) && !starts_with(colon + 1, "$(") &&
           !starts_with(colon + 1, "${");
}

bool has_address_with_secret(const char *text)
{
    if (!strchr(text, '@'))
        return false;
    for (const char *at = text; (at = strpbrk(at, ":@")); at++)
        if (*at == '@' ? has_password_before(text, at)
                       : starts_with(at, "://") && url_has_secret((Span){text, at}))
            return true;
    return false;
}
