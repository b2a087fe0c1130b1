/* Where a report goes: standard output, or a file that is replaced whole or not at all. */
#ifndef ADAPTERS_OUTPUT_H
#define ADAPTERS_OUTPUT_H

#include "support/support.h"

typedef void (*Writer)(FILE *out, const void *context);

/* A NULL path is standard output. A private file is for its owner alone. Says why it failed. */
bool write_output(const char *path, bool is_private, Writer write, const void *context);
/* Whether all that was written to standard output has arrived. Says why not. */
bool flush_stdout(void);

#endif
