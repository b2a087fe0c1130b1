/*
 * Chooses a proxy as kubectl does. libcurl's own choice differs: it obeys ALL_PROXY, sends
 * loopback through a proxy, and lets NO_PROXY override a kubeconfig's proxy-url.
 */
#ifndef ADAPTERS_PROXY_H
#define ADAPTERS_PROXY_H

#include "cluster/url.h"

/* The proxy's URL for libcurl, or "" for none. `configured` may be "". NULL on failure. */
char *proxy_choose(const Url *server, const char *configured, Failure *failure);

#endif
