/* Reads a server's "no": which kind it is, and its cause in words that are safe to print. */
#ifndef ADAPTERS_REFUSAL_H
#define ADAPTERS_REFUSAL_H

#include "cluster/client.h"

typedef struct {
    long code;        /* 0 to take it from the body, as for an error within a watch. */
    const char *body; /* A Status, or anything else. */
    size_t length;
    const char *verb;
    const char *user;  /* Named if the server does not say who we are. */
    const char *patch; /* The one that was sent, or NULL. */
} Refusal;

Reply refusal_explain(const Refusal *refusal, Failure *failure);

#endif
