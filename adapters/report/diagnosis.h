/* Declares the text form of the doctor command's report. */
#ifndef ADAPTERS_DIAGNOSIS_H
#define ADAPTERS_DIAGNOSIS_H

#include "support/support.h"

/* `report` is the JSON that docs/doctor.md describes. */
void write_diagnosis(FILE *out, const void *report);

#endif
