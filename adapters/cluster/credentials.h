/* Caches a user's credentials and renews them, for any number of threads. */
#ifndef ADAPTERS_CREDENTIALS_H
#define ADAPTERS_CREDENTIALS_H

#include "cluster/deadline.h"
#include "cluster/rest_config.h"

/* The credentials that one request sends. Each string may be NULL. */
typedef struct {
    char *authorization; /* The value of the Authorization header. */
    char *certificate;   /* PEM, like the key. */
    char *key;
    unsigned generation; /* Goes up each time the cached credentials change. */
} Credentials;

typedef struct CredentialCache CredentialCache;

/* Reads the user's files, but runs no plugin yet. The config is borrowed. NULL on failure. */
CredentialCache *credential_cache_open(const RestConfig *rest_config, Deadline plugin_deadline,
                                       Failure *failure);
void credential_cache_close(CredentialCache *cache);

/* A copy of the current credentials, for the caller to free. */
bool credential_cache_get(CredentialCache *cache, Credentials *credentials, Failure *failure);
/*
 * Report that the server answered 401 to the credentials of that generation. Returns true if a
 * retry might send different ones.
 */
bool credential_cache_reject(CredentialCache *cache, unsigned generation);

void credentials_free(Credentials *credentials);

#endif
