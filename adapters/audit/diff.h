/* Declares the comparison behind the diff command. */
#ifndef ADAPTERS_AUDIT_DIFF_H
#define ADAPTERS_AUDIT_DIFF_H

#include "audit/inspection.h"

/* Compare each object of `desired` with the live object that has its kind and name. */
void diff_files(const Inventory *live, const Store *desired, Results *results);

#endif
