/* Declares how the server's Warning headers reach the user. */
#ifndef ADAPTERS_CLUSTER_WARNINGS_H
#define ADAPTERS_CLUSTER_WARNINGS_H

#include "support/support.h"

/* The warnings that have been shown. Several threads may share it. */
typedef struct Warnings Warnings;

Warnings *warnings_new(bool hides_messages);
void warnings_free(Warnings *warnings);
/*
 * Take one header line of the answer to a request, whose patch may be NULL. A warning that is new
 * goes to standard error.
 */
void warnings_take_header(Warnings *warnings, const char *line, size_t length, const char *patch);

#endif
