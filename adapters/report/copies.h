/* Declares the ways in which the program makes a report, and copies one to show or store it. */
#ifndef ADAPTERS_REPORT_COPIES_H
#define ADAPTERS_REPORT_COPIES_H

#include "report/report.h"
#include "store/store.h"

/*
 * A copy of any text, as valid UTF-8 that lives as long as the report. The program may add to a
 * report's pool outside a library call, since it exits when memory runs out.
 */
const char *text_in(Report *report, const char *text);

/* The caller frees the results of the rest. */

/* A report on a resource that was not compared. */
Report *report_with_verdict(Identity resource, Verdict verdict, const char *reason);
json_t *json_of_report(const Report *report, Showing showing);
/* It takes over the caller's reference to the JSON. */
Report *report_of_json(json_t *json);
/* A copy with only what may be shown. */
Report *report_as_shown(const Report *report, Showing showing);

#endif
