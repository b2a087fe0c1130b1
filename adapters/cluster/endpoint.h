/* The settings that all requests to one server share: its URL, proxy, TLS and headers. */
#ifndef ADAPTERS_ENDPOINT_H
#define ADAPTERS_ENDPOINT_H

#include "cluster/credentials.h"

#include <curl/curl.h>

typedef struct {
    char *shown_url;   /* Holds no password, so messages may show it. */
    char *request_url; /* What libcurl gets, before a request's path. It may hold a password. */
    char *proxy;
    char *authority; /* The only CA to trust, as PEM; NULL for the system's. */
    bool uses_tls;
    bool skips_verification;
    bool compresses;
    struct curl_slist *connect_to;
    struct curl_slist *headers;
} Endpoint;

/* Fills a zeroed endpoint, which must be freed after a failure too. */
bool endpoint_open(Endpoint *endpoint, const RestConfig *rest_config, Failure *failure);
void endpoint_free(Endpoint *endpoint);

/* Set a libcurl handle's proxy and TLS options. The credentials must outlive its transfer. */
bool endpoint_configure(const Endpoint *endpoint, const Credentials *credentials, CURL *curl,
                        Failure *failure);

/* A copy of the headers that every request has. */
struct curl_slist *endpoint_headers(const Endpoint *endpoint);
/* The value must hold no control character. */
void headers_add(struct curl_slist **headers, const char *name, const char *value);

#endif
