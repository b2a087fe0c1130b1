/* Declares the text that the plan command prints. */
#ifndef ADAPTERS_REPORT_PLAN_TEXT_H
#define ADAPTERS_REPORT_PLAN_TEXT_H

#include "report/formats.h"

void write_plan_text(FILE *out, const Results *results, const ReportStyle *style);
/* Whether any object would change, if only in a place that gives no finding. */
bool plan_has_changes(const Results *results);

#endif
