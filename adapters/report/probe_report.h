/* Declares the text and JUnit forms of the probe command's report. */
#ifndef ADAPTERS_PROBE_REPORT_H
#define ADAPTERS_PROBE_REPORT_H

#include "support/support.h"

/* `report` is the JSON that docs/probe.md describes. */
void write_probe_text(FILE *out, const void *report);
void write_probe_junit(FILE *out, const void *report);

#endif
