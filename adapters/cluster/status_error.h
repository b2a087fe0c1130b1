/* Turns a server's error response into a Reply and a message that is safe to print. */
#ifndef ADAPTERS_STATUS_ERROR_H
#define ADAPTERS_STATUS_ERROR_H

#include "cluster/types.h"
#include "support/support.h"

typedef struct {
    long code;        /* 0 to take it from the body, as for an error within a watch. */
    const char *body; /* A Status, or anything else. */
    size_t length;
    const char *verb;
    const char *user;  /* Named if the server does not say who we are. */
    const char *patch; /* The one that was sent, or NULL. */
    bool hides_message;
    bool has_oidc_token;
} StatusError;

Reply status_error_explain(const StatusError *error, Failure *failure);

#endif
