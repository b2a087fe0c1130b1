/* Declares the certificates that a sandbox makes for itself and for the operator's webhooks. */
#ifndef ADAPTERS_SANDBOX_CERTIFICATES_H
#define ADAPTERS_SANDBOX_CERTIFICATES_H

#include "support/support.h"

/* All three are PEM. The certificate is for localhost and 127.0.0.1. */
typedef struct {
    char *authority;
    char *certificate;
    char *key;
} Certificates;

/* `names` is an array of further host names, or NULL. Free them after a failure too. */
bool certificates_make(Certificates *made, const json_t *names, Failure *failure);
void certificates_free(Certificates *certificates);
/* Appends the host names of the first certificate in a text, if it has one. */
void add_names_of_certificate(json_t *names, const char *pem);

#endif
