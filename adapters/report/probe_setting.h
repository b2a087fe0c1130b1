/* Declares the parts of a probe's text report that tell what was probed, and how to repeat it. */
#ifndef ADAPTERS_REPORT_PROBE_SETTING_H
#define ADAPTERS_REPORT_PROBE_SETTING_H

#include "support/support.h"

/* What the sample derived, and what the operator keeps saying about it. */
void write_probe_sample(FILE *out, const json_t *report);
/* What it takes to show the faults again. It writes nothing if there are none. */
void write_probe_repetition(FILE *out, const json_t *report);
/* The fields that the operator may have forgotten. */
void write_probe_suspects(FILE *out, const json_t *report);

#endif
