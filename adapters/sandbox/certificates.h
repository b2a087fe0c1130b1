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

/* Free them after a failure too. */
bool certificates_make(Certificates *made, Failure *failure);
void certificates_free(Certificates *certificates);

#endif
