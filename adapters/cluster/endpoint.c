/* Turns a kubeconfig's cluster and user into libcurl's URL, proxy, TLS options and headers. */
#include "cluster/endpoint.h"

#include "cluster/credential_files.h"
#include "cluster/encoding.h"
#include "cluster/proxy.h"

static void add_line(struct curl_slist **list, const char *line)
{
    *list = curl_slist_append(*list, line);
    if (!*list) { /* To go on without a header could mean acting with the wrong rights. */
        fputs("specdrift: out of memory\n", stderr);
        _Exit(2);
    }
}

void headers_add(struct curl_slist **headers, const char *name, const char *value)
{
    /* To libcurl, "Name:" drops a header and "Name;" sends an empty one. */
    char *line = value[strspn(value, " ")] ? xprintf("%s: %s", name, value) : xprintf("%s;", name);
    add_line(headers, line);
    free(line);
}

struct curl_slist *endpoint_headers(const Endpoint *endpoint)
{
    struct curl_slist *copy = NULL;
    for (const struct curl_slist *header = endpoint->headers; header; header = header->next)
        add_line(&copy, header->data);
    return copy;
}

/* ---- Impersonation ---- */

static bool impersonate(Endpoint *endpoint, const char *header, const char *value, Failure *failure)
{
    if (has_control_character(value))
        return failed(failure, "the value for %s holds a control character", header);
    headers_add(&endpoint->headers, header, value);
    return true;
}

static bool impersonate_each(Endpoint *endpoint, const char *header, const json_t *values,
                             Failure *failure)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!impersonate(endpoint, header, json_string_value(json_array_get(values, i)), failure))
            return false;
    return true;
}

static bool add_impersonation(Endpoint *endpoint, const json_t *user, Failure *failure)
{
    const char *name = text_at(user, "as");
    const char *uid = text_at(user, "as-uid");
    /* The server ignores a blank name, so the request would run with the real user's rights. */
    if (*name && !name[strspn(name, " ")])
        return failed(failure, "the user to impersonate is blank");
    bool ok = (!*name || impersonate(endpoint, "Impersonate-User", name, failure)) &&
              (!*uid || impersonate(endpoint, "Impersonate-Uid", uid, failure)) &&
              impersonate_each(endpoint, "Impersonate-Group", dig(user, "as-groups"), failure);
    const char *key;
    json_t *values;
    json_object_foreach (dig(user, "as-user-extra"), key, values) {
        Buffer header = {0};
        buffer_add_text(&header, "Impersonate-Extra-");
        buffer_add_percent_encoded(&header, key);
        ok = ok && impersonate_each(endpoint, header.bytes, values, failure);
        buffer_free(&header);
    }
    return ok;
}

/* ---- The URL and the proxy ---- */

static bool is_host_name(const char *name)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.:";
    return !name[strspn(name, allowed)];
}

/*
 * Apply tls-server-name. libcurl checks the certificate against the URL's host, so that name goes
 * in the URL, and CURLOPT_CONNECT_TO sends the connection to the real server.
 */
static bool route_under_name(Endpoint *endpoint, const Url *server, const char *name,
                             Failure *failure)
{
    if (!is_host_name(name))
        return failed(failure, "tls-server-name is not a host name");
    endpoint->request_url = xprintf(strchr(name, ':') ? "https://%s[%s]:%s%s" : "https://%s%s:%s%s",
                                    server->userinfo, name, server->port, server->path);
    char *redirection = xprintf("::%s:%s", server->host, server->port);
    add_line(&endpoint->connect_to, redirection);
    free(redirection);
    headers_add(&endpoint->headers, "Host", server->authority);
    return true;
}

static bool choose_route(Endpoint *endpoint, const Url *server, const json_t *cluster,
                         Failure *failure)
{
    endpoint->uses_tls = same_text(server->scheme, "https");
    if (!endpoint->uses_tls && !same_text(server->scheme, "http"))
        return failed(failure, "server: its scheme must be https or http");
    endpoint->shown_url = xprintf("%s://%s%s", server->scheme, server->authority, server->path);
    endpoint->proxy = proxy_choose(server, text_at(cluster, "proxy-url"), failure);
    if (!endpoint->proxy)
        return false;
    const char *name = text_at(cluster, "tls-server-name");
    if (endpoint->uses_tls && *name)
        return route_under_name(endpoint, server, name, failure);
    endpoint->request_url =
        xprintf("%s://%s%s%s", server->scheme, server->userinfo, server->authority, server->path);
    return true;
}

bool endpoint_open(Endpoint *endpoint, const RestConfig *rest_config, Failure *failure)
{
    const json_t *cluster = rest_config->cluster;
    endpoint->skips_verification = json_is_true(dig(cluster, "insecure-skip-tls-verify"));
    endpoint->compresses = !json_is_true(dig(cluster, "disable-compression"));
    Url server;
    bool ok = url_parse(&server, text_at(cluster, "server"), failure)
                  ? choose_route(endpoint, &server, cluster, failure)
                  : failed(failure, "server: %s", failure->message);
    url_free(&server);
    if (!ok || !add_impersonation(endpoint, rest_config->user, failure))
        return false;
    if (!endpoint->uses_tls || !has_pem(cluster, "certificate-authority"))
        return true;
    endpoint->authority = load_pem(cluster, "certificate-authority", failure);
    return endpoint->authority != NULL;
}

void endpoint_free(Endpoint *endpoint)
{
    free(endpoint->shown_url);
    free(endpoint->request_url);
    free(endpoint->proxy);
    free(endpoint->authority);
    curl_slist_free_all(endpoint->connect_to);
    curl_slist_free_all(endpoint->headers);
}

/* ---- TLS ---- */

/*
 * kubectl uses the same TLS settings for the server and for an https proxy. libcurl has separate
 * options for each, so both sets are filled in.
 */
typedef struct {
    CURLoption verify_peer, verify_host, authority, file, folder;
} TrustOptions;

static const TrustOptions server_trust = {CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST,
                                          CURLOPT_CAINFO_BLOB, CURLOPT_CAINFO, CURLOPT_CAPATH};
static const TrustOptions proxy_trust = {CURLOPT_PROXY_SSL_VERIFYPEER, CURLOPT_PROXY_SSL_VERIFYHOST,
                                         CURLOPT_PROXY_CAINFO_BLOB, CURLOPT_PROXY_CAINFO,
                                         CURLOPT_PROXY_CAPATH};

static bool set_pem(CURL *curl, CURLoption option, char *pem)
{
    struct curl_blob blob = {.data = pem, .len = strlen(pem), .flags = CURL_BLOB_NOCOPY};
    return curl_easy_setopt(curl, option, &blob) == CURLE_OK;
}

static void set_from_variable(CURL *curl, CURLoption option, const char *name)
{
    const char *value = getenv(name);
    if (is_given(value))
        curl_easy_setopt(curl, option, value);
}

static bool set_trust(const Endpoint *endpoint, const TrustOptions *options, CURL *curl)
{
    if (endpoint->skips_verification) {
        curl_easy_setopt(curl, options->verify_peer, 0L);
        curl_easy_setopt(curl, options->verify_host, 0L);
    }
    if (!endpoint->authority) {
        set_from_variable(curl, options->file, "SSL_CERT_FILE");
        set_from_variable(curl, options->folder, "SSL_CERT_DIR");
        return true;
    }
    /* libcurl would trust the system's CAs beside the given one, unless these are cleared. */
    curl_easy_setopt(curl, options->file, NULL);
    curl_easy_setopt(curl, options->folder, NULL);
    return set_pem(curl, options->authority, endpoint->authority);
}

static bool set_certificate(const Credentials *credentials, CURL *curl)
{
    /* An empty password makes an encrypted key fail, where it would otherwise prompt. */
    curl_easy_setopt(curl, CURLOPT_KEYPASSWD, "");
    return set_pem(curl, CURLOPT_SSLCERT_BLOB, credentials->certificate) &&
           set_pem(curl, CURLOPT_SSLKEY_BLOB, credentials->key);
}

bool endpoint_configure(const Endpoint *endpoint, const Credentials *credentials, CURL *curl,
                        Failure *failure)
{
    curl_easy_setopt(curl, CURLOPT_PROXY, endpoint->proxy);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, endpoint->connect_to);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, endpoint->compresses ? "gzip" : NULL);
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    bool ok =
        set_trust(endpoint, &server_trust, curl) &&
        (!starts_with(endpoint->proxy, "https:") || set_trust(endpoint, &proxy_trust, curl)) &&
        (!credentials->certificate || set_certificate(credentials, curl));
    return ok || failed(failure, "this build of libcurl cannot take certificates from memory");
}
