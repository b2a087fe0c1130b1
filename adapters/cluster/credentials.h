/* Keeps a user's credentials current. Threads may share a keyring. */
#ifndef ADAPTERS_CREDENTIALS_H
#define ADAPTERS_CREDENTIALS_H

#include "cluster/deadline.h"
#include "cluster/profile.h"

/* What one request presents. Each string may be NULL. */
typedef struct {
    char *authorization; /* The value of that header. */
    char *certificate;   /* PEM, like the key. */
    char *key;
    unsigned edition; /* Moves whenever the keyring gets other credentials. */
} Credentials;

typedef struct Keyring Keyring;

/* Reads the user's files, and runs no plugin yet. The profile is borrowed. NULL on failure. */
Keyring *keyring_open(const Profile *profile, Deadline plugin_deadline, Failure *failure);
void keyring_close(Keyring *keyring);

/* A copy of the current credentials, for the caller to free. */
bool keyring_get(Keyring *keyring, Credentials *credentials, Failure *failure);
/* The server refused that edition. Tells whether another try could present a different one. */
bool keyring_reject(Keyring *keyring, unsigned edition);

void credentials_free(Credentials *credentials);

#endif
