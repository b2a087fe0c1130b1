/*
 * Stands between one operator process and the API server. It narrows lists and watches to the
 * trial's namespace, and enters all that the operator does in the journal.
 */
#ifndef ADAPTERS_SANDBOX_PROXY_H
#define ADAPTERS_SANDBOX_PROXY_H

#include "sandbox/api.h"
#include "sandbox/journal.h"

typedef struct ApiProxy ApiProxy;

/* It takes over `listener`, and serves only paths that start with `url_prefix`. */
ApiProxy *api_proxy_start(int listener, const char *url_prefix, const char *namespace, Api *api,
                          Journal *journal, Failure *failure);
/* Accepts NULL. */
void api_proxy_stop(ApiProxy *proxy);

#endif
