/* Reads an operator's log for crashes and complaints. */
#ifndef ADAPTERS_SANDBOX_LOGS_H
#define ADAPTERS_SANDBOX_LOGS_H

#include "support/support.h"

/* controller-runtime catches a panic and carries on, but that reconciliation is lost. */
bool shows_caught_panic(const char *log);
/* The lines that tell most about how it ended. */
char *log_excerpt(const char *log) __attribute__((nonnull));
/* The place in the operator's source where it crashed, such as "env.go:57", or "". */
char *crash_site(const char *log) __attribute__((nonnull));
/* The lines that report an error, each under a key that leaves out times, names and numbers. */
json_t *errors_in(const char *log);

/* A new map of the variables, which are NAME=VALUE and end with NULL. Accepts NULL. */
json_t *variables_as_map(const char *const *variables);
/* A copy of a log or a message without the secrets of an array of objects and variables. */
char *text_hiding_secrets(const char *text, const json_t *holders);

#endif
