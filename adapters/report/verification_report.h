/* Declares the part of a probe's report that is about a spec. */
#ifndef ADAPTERS_VERIFICATION_REPORT_H
#define ADAPTERS_VERIFICATION_REPORT_H

#include "support/support.h"

/* `verification` is the value under that key of the report. */
void write_verification_text(FILE *out, const json_t *verification);
/* One JUnit test case, which fails for a false alarm. */
void write_verification_case(FILE *out, const json_t *verification);

#endif
