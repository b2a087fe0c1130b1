/*
 * Implements the URL functions that Kubernetes adds to CEL. A URL is held as its text, and url()
 * only checks it.
 */
#include "expression/functions.h"

typedef struct {
    const char *scheme;
    const char *host; /* With the port, and with the brackets of an IPv6 address. */
    const char *hostname;
    const char *port;
} Url;

static const char *read_scheme(Pool *pool, const char **cursor)
{
    const char *end = *cursor;
    while (is_letter(*end) || (end > *cursor && (is_digit(*end) || (*end && strchr("+-.", *end)))))
        end++;
    if (end == *cursor || *end != ':')
        return "";
    char *scheme = copy_bytes(pool, *cursor, (size_t)(end - *cursor));
    for (char *at = scheme; *at; at++)
        *at = (char)(is_letter(*at) ? *at | 0x20 : *at);
    *cursor = end + 1;
    return scheme;
}

/* `authority` is what stands between the // and the path, as in user@example.com:8443. */
static bool read_host(Pool *pool, const char *authority, Url *url)
{
    const char *at_sign = strrchr(authority, '@');
    const char *host = url->host = at_sign ? at_sign + 1 : authority;
    const char *bracket = *host == '[' ? strchr(host, ']') : NULL;
    const char *colon = strrchr(bracket ? bracket : host, ':');
    const char *end = bracket ? bracket : colon ? colon : host + strlen(host);
    const char *start = host + (bracket != NULL);
    url->hostname = copy_bytes(pool, start, (size_t)(end - start));
    url->port = colon ? colon + 1 : "";
    return (*host == '[') == (bracket != NULL) &&
           (!bracket || !bracket[1] || colon == bracket + 1) &&
           !url->port[strspn(url->port, "0123456789")] && !strpbrk(host, " \\^`{|}%");
}

/* As in Kubernetes, a URL is either absolute or an absolute path. */
static bool parse_url(Pool *pool, Value text, Url *url)
{
    for (size_t i = 0; i < text.count; i++)
        if ((unsigned char)text.text[i] < ' ' || text.text[i] == 0x7F)
            return false;
    const char *at = text.text;
    *url = (Url){read_scheme(pool, &at), "", "", ""};
    if (!starts_with(at, "//"))
        return *url->scheme || *at == '/';
    return read_host(pool, copy_bytes(pool, at + 2, strcspn(at + 2, "/?#")), url);
}

static Value apply_is_url(const Call *call)
{
    Url url;
    return value_bool(parse_url(call->pool, call->arguments[0], &url));
}

static Value apply_url_part(const Call *call)
{
    Url url;
    if (!parse_url(call->pool, call->arguments[0], &url))
        return value_error(call->pool, call->arguments[0], "expected an absolute URL or path");
    return value_text(same_text(call->name, "getScheme")     ? url.scheme
                      : same_text(call->name, "getHost")     ? url.host
                      : same_text(call->name, "getHostname") ? url.hostname
                      : same_text(call->name, "getPort")     ? url.port
                                                             : call->arguments[0].text);
}

const Function url_functions[] = {
    {"url", "s", apply_url_part, .may_be_redefined = true},
    {"isURL", "s", apply_is_url, .may_be_redefined = true},
    {"getScheme", ".s", apply_url_part},
    {"getHost", ".s", apply_url_part},
    {"getHostname", ".s", apply_url_part},
    {"getPort", ".s", apply_url_part},
    {0},
};
