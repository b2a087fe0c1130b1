/* Declares how an audit accounts for the workloads that belong to a resource and were not compared.
 */
#ifndef SPECDRIFT_OTHER_WORKLOADS_H
#define SPECDRIFT_OTHER_WORKLOADS_H

#include "check/report_builder.h"

/* With the option `audits`, names each such live workload that the report lacks. */
void report_add_other_workloads(ReportBuilder *builder, const json_t *resource);

#endif
