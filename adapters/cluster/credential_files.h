/* Reads the tokens, certificates and keys that a kubeconfig holds or names. */
#ifndef ADAPTERS_CREDENTIAL_FILES_H
#define ADAPTERS_CREDENTIAL_FILES_H

#include "support/support.h"

/* A small file's text without the white space around it. NULL on failure, or if it is empty. */
char *read_trimmed_file(const char *path, Failure *failure);

/*
 * Whether a cluster or user has either KEY, which names a file, or KEY-data, such as "client-key"
 * or "client-key-data".
 */
bool has_pem(const json_t *settings, const char *key);
/* The PEM text from whichever of the two is set. NULL on failure. */
char *load_pem(const json_t *settings, const char *key, Failure *failure);
/* Fails if both are set. */
bool check_one_pem_source(const json_t *settings, const char *key, Failure *failure);

#endif
