/* Declares the forms that a secret takes inside a text. Only this folder uses them. */
#ifndef SPECDRIFT_SECRETS_FORMS_H
#define SPECDRIFT_SECRETS_FORMS_H

#include "secrets/by_name.h"
#include "secrets/in_text.h"

/* No search looks further than this from where it starts, which keeps the whole scan linear. */
enum { LONGEST_CREDENTIAL = 512 };

/* The value that starts here, without its quotes. It is empty if it only refers to a variable. */
Span literal_at(const char *at);

/* As in postgres://user:password@host. */
bool has_address_with_secret(const char *text);
/* As in password=x. With `colons`, as in "password: x" too. */
bool has_secret_setting(const char *text, bool colons);
/* As in --password x. */
bool has_secret_argument(const char *text);
/* A private key, a JWT, or a token that its issuer marks with a prefix. */
bool has_known_credential(const char *text);

#endif
