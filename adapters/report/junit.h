/* Declares the JUnit XML writer that the audit report and the test command share. */
#ifndef ADAPTERS_JUNIT_H
#define ADAPTERS_JUNIT_H

#include "support/support.h"

typedef struct {
    size_t tests, failures, errors, skipped;
} JunitCounts;

typedef struct {
    const char *group;
    const char *name;
    const char *element; /* "failure", "error", "skipped", or NULL for a pass. */
    const char *message;
    const char *detail; /* May span lines. */
} JunitCase;

void junit_begin(FILE *out, const char *suite, JunitCounts counts);
void junit_case(FILE *out, JunitCase test);
void junit_end(FILE *out);

#endif
