/* Reads an operator's log for crashes and complaints. */
#ifndef ADAPTERS_SANDBOX_LOGS_H
#define ADAPTERS_SANDBOX_LOGS_H

#include "sandbox/process.h"

/* controller-runtime catches a panic and carries on, but that reconciliation is lost. */
bool shows_caught_panic(const char *log);
/* Whether it has a panic of Go or Rust, or an exception of Python or Java that nothing caught. */
bool shows_panic(const char *log) __attribute__((nonnull));
/* The lines that tell most about how it ended. */
char *log_excerpt(const char *log) __attribute__((nonnull));
/* The place in the operator's source where it crashed, such as "env.go:57", or "". */
char *crash_site(const char *log) __attribute__((nonnull));
/* What went wrong there: the words of Go's panic, or the class of an exception. */
char *crash_type(const char *log) __attribute__((nonnull));
/* The first line of a text without its times, names and numbers. */
char *plain_words_of(const char *line);
/* The lines that report an error, each under its plain words. */
json_t *errors_in(const char *log);

/* The kind that a Go client did not find, as in "Route in route.openshift.io/v1", or NULL. */
char *kind_lacked_in(const char *log);

/* What was cut from the front of a log, which is kept in memory. Start from {0}. */
typedef struct {
    off_t dropped;
    char *panic; /* The first one among that, or NULL. */
} TrimmedLog;

/* Frees the memory of all but the end of the log in this file. */
void log_trim(TrimmedLog *log, int file);
/* Gives any panic that was cut, and then the end. The log then starts afresh. */
char *log_take(TrimmedLog *log, const Process *process);

/* A new map of the variables, which are NAME=VALUE and end with NULL. Accepts NULL. */
json_t *variables_as_map(const char *const *variables);
/* A copy of a log or a message without the secrets of an array of objects and variables. */
char *text_hiding_secrets(const char *text, const json_t *holders);

#endif
