/* The parts of a server's or a proxy's URL. */
#ifndef ADAPTERS_URL_H
#define ADAPTERS_URL_H

#include "support/support.h"

/* No member is NULL. */
typedef struct {
    char *scheme;
    char *userinfo;  /* With its "@", or "". A secret. */
    char *host;      /* IPv6 in brackets. */
    char *port;      /* The scheme's own, if none is written. */
    char *authority; /* The host, and the port if one is written. */
    char *path;      /* With no "/" at its end. */
} Url;

/* With no scheme it is http. The message never quotes the URL. Free it after a failure too. */
bool url_parse(Url *url, const char *text, Failure *failure);
void url_free(Url *url);

#endif
