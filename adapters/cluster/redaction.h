/* Takes values out of the API server's messages, which can quote a whole object with its secrets.
 */
#ifndef ADAPTERS_REDACTION_H
#define ADAPTERS_REDACTION_H

#include "support/support.h"

/* Add the cause that a message gives. `patch`, which may be NULL, has more values to hide. */
void buffer_add_redacted(Buffer *buffer, const char *message, const json_t *patch);

#endif
