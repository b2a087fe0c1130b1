/* Declares what --hide-values leaves of a report: names, paths and the words of fixed sets. */
#ifndef ADAPTERS_HIDDEN_VALUES_H
#define ADAPTERS_HIDDEN_VALUES_H

#include "report/formats.h"

/* Write the results in a format. They themselves keep their values, which `fix` plans with. */
void write_without_values(FILE *out, Format write, const Results *results,
                          const ReportStyle *style);

#endif
