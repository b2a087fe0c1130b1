/* Declares how a secret is recognised by the name that it is given. */
#ifndef SPECDRIFT_SECRETS_BY_NAME_H
#define SPECDRIFT_SECRETS_BY_NAME_H

#include "secrets/span.h"

/* Whether a variable or a map key of this name makes its value a secret. */
bool is_secret_variable(Span name, Span value);
/* The same for a setting or a flag inside a text, where fewer names count. */
bool is_secret_setting(Span name, Span value);
/* Whether the name ends in a word such as FILE or TTL, so that its value is not the secret. */
bool describes_secret(Span name);
/* Whether a value looks more like a generated credential than like a word or a number. */
bool looks_generated(Span value);

#endif
