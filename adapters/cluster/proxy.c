/* Picks the proxy from a cluster's proxy-url, or from HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
#include "cluster/proxy.h"

#include "cluster/encoding.h"

#include <arpa/inet.h>
#include <strings.h>

typedef struct {
    long bits; /* 32, 128, or 0 for a name. */
    unsigned char bytes[16];
} Address;

static Address address_of(const char *host)
{
    Address address = {0};
    char *bare = xstrndup(host + (*host == '['), strcspn(host + (*host == '['), "]"));
    if (inet_pton(AF_INET, bare, address.bytes) == 1)
        address.bits = 32;
    else if (inet_pton(AF_INET6, bare, address.bytes) == 1)
        address.bits = 128;
    free(bare);
    return address;
}

/* `length` is the prefix length, such as "8" for 10.0.0.0/8, or NULL for a single address. */
static bool is_in_network(const char *host, const char *network, const char *length)
{
    Address address = address_of(host);
    Address base = address_of(network);
    char *rest = NULL;
    long bits = length ? strtol(length, &rest, 10) : base.bits;
    if (!address.bits || address.bits != base.bits || bits < 0 || bits > base.bits ||
        (length && (rest == length || *rest)))
        return false;
    for (long bit = 0; bit < bits; bit++)
        if ((address.bytes[bit / 8] ^ base.bytes[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

static bool is_loopback(const char *host)
{
    return strcasecmp(host, "localhost") == 0 || is_in_network(host, "127.0.0.0", "8") ||
           is_in_network(host, "::1", NULL);
}

/*
 * "example.com" matches that host and its subdomains. ".example.com" and "*.example.com" match only
 * the subdomains.
 */
static bool is_in_domain(const char *host, const char *domain)
{
    domain += starts_with(domain, "*.");
    if (!*domain || strlen(domain) > strlen(host))
        return false;
    const char *tail = host + strlen(host) - strlen(domain);
    return strcasecmp(tail, domain) == 0 && (tail == host || *domain == '.' || tail[-1] == '.');
}

/* Whether one entry of NO_PROXY matches the server. This modifies `entry`. */
static bool exempts(char *entry, const Url *server)
{
    if (same_text(entry, "*"))
        return true;
    char *slash = strchr(entry, '/');
    if (slash) {
        *slash = '\0';
        return is_in_network(server->host, entry, slash + 1);
    }
    char *colon = strrchr(entry, ':');
    if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
        if (!same_text(colon + 1, server->port))
            return false;
        *colon = '\0';
    }
    return address_of(server->host).bits ? is_in_network(server->host, entry, NULL)
                                         : is_in_domain(server->host, entry);
}

static const char *either_variable(const char *upper_case, const char *lower_case)
{
    const char *value = getenv(upper_case);
    if (!is_given(value))
        value = getenv(lower_case);
    return value ? value : "";
}

static bool is_exempt(const Url *server)
{
    char *entries = xstrdup(either_variable("NO_PROXY", "no_proxy"));
    bool exempt = is_loopback(server->host);
    for (char *rest = entries; rest && !exempt;)
        exempt = exempts(strsep(&rest, ", \t"), server);
    free(entries);
    return exempt;
}

static const char *proxy_from_environment(const Url *server)
{
    if (is_exempt(server))
        return "";
    return same_text(server->scheme, "https") ? either_variable("HTTPS_PROXY", "https_proxy")
                                              : either_variable("HTTP_PROXY", "http_proxy");
}

/* libcurl's error for a bad URL would quote its password, so it is given only valid ones. */
static char *spell_for_curl(const Url *proxy, Failure *failure)
{
    /* Go lets a SOCKS proxy resolve names, which libcurl calls socks5h. */
    if (same_text(proxy->scheme, "socks5") || same_text(proxy->scheme, "socks5h"))
        return xprintf("socks5h://%s%s", proxy->userinfo, proxy->authority);
    if (same_text(proxy->scheme, "http") || same_text(proxy->scheme, "https"))
        return xprintf("%s://%s%s:%s", proxy->scheme, proxy->userinfo, proxy->host, proxy->port);
    failed(failure, "its scheme must be http, https or socks5");
    return NULL;
}

char *proxy_choose(const Url *server, const char *configured, Failure *failure)
{
    const char *text = *configured ? configured : proxy_from_environment(server);
    if (!*text)
        return xstrdup("");
    Url proxy;
    char *chosen = url_parse(&proxy, text, failure) ? spell_for_curl(&proxy, failure) : NULL;
    url_free(&proxy);
    if (!chosen)
        failed(failure, "%s: %s", *configured ? "proxy-url" : "the environment's proxy",
               failure->message);
    return chosen;
}
