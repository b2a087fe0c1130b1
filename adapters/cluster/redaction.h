/* Removes values from the API server's messages, which can quote a whole object and its secrets. */
#ifndef ADAPTERS_REDACTION_H
#define ADAPTERS_REDACTION_H

#include "support/support.h"

/*
 * Append the message without its values. Strings that occur in `patch`, which may be NULL, are
 * hidden too.
 */
void buffer_add_redacted(Buffer *buffer, const char *message, const json_t *patch);

#endif
