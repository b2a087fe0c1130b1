/* Splits the URL of a server or a proxy into its parts. */
#ifndef ADAPTERS_URL_H
#define ADAPTERS_URL_H

#include "support/support.h"

/* No member is NULL. */
typedef struct {
    char *scheme;
    char *userinfo;  /* "user:password@", or "". Never print it. */
    char *host;      /* IPv6 in brackets. */
    char *port;      /* The scheme's default port, if the URL has none. */
    char *authority; /* The host, and the port if one is written. */
    char *path;      /* With no "/" at its end. */
} Url;

/* The default scheme is http. No error quotes the URL. Free `url` after a failure too. */
bool url_parse(Url *url, const char *text, Failure *failure);
void url_free(Url *url);

#endif
