/* Declares the text that the plan command prints. */
#ifndef ADAPTERS_REPORT_PLAN_TEXT_H
#define ADAPTERS_REPORT_PLAN_TEXT_H

#include "report/formats.h"

void write_plan_text(FILE *out, const Results *results, const ReportStyle *style);
/* A new array of the lines of a value in YAML. It is empty for NULL. */
json_t *yaml_lines(const json_t *value);

#endif
