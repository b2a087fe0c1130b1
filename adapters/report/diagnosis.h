/* The doctor's report, as text. */
#ifndef ADAPTERS_DIAGNOSIS_H
#define ADAPTERS_DIAGNOSIS_H

#include "support/support.h"

/* `report` is the JSON of docs/doctor.md. */
void write_diagnosis(FILE *out, const void *report);

#endif
