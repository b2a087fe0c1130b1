/* Declares where a report goes: to standard output, or to a file that is replaced atomically. */
#ifndef ADAPTERS_OUTPUT_H
#define ADAPTERS_OUTPUT_H

#include "support/support.h"

typedef void (*Writer)(FILE *out, const void *context);

/*
 * A NULL path means standard output. A private file is readable only by its owner. A failure is
 * explained on standard error.
 */
bool write_output(const char *path, bool is_private, Writer write, const void *context);
/* Flush standard output. Returns false, with a message on standard error, if any write failed. */
bool flush_stdout(void);

#endif
