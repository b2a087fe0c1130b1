/* Declares what a plan's reports amount to, for its exit status and all its formats. */
#ifndef ADAPTERS_REPORT_PLAN_TOTALS_H
#define ADAPTERS_REPORT_PLAN_TOTALS_H

#include "report/results.h"

typedef struct {
    size_t changes; /* These count objects, and a resource's own possible changes and risks as one
                       more. */
    size_t restarts;
    size_t losses;
    size_t may_change;
    size_t may_restart;
    size_t never_made; /* Findings that the operator does not apply. */
    size_t existing;   /* Findings that were there before the edit. */
    size_t effects;    /* What happens to the resources themselves, such as a new host. */
    size_t unplanned;  /* Edited resources whose objects were not compared. */
} PlanTotals;

PlanTotals plan_totals_of_object(const ReportObject *object);
PlanTotals plan_totals_of(const Report *report);
PlanTotals plan_totals(const Results *results);
/* Whether anything changes, may change or should change. Drift that is there does not count. */
bool has_any_change(PlanTotals totals);
/* The gravest thing that an upgrade does to a resource, in one word. */
const char *upgrade_verdict(const Report *report);

/* "adds", "removes" or "changes". */
const char *verb_of(const ReportFinding *finding);
/* Why the server would refuse the operator's write of this change, or "". */
const char *why_server_refuses(const ReportFinding *finding);
/* The caller frees these three. The first goes on from an object's name: "is created." */
char *fate_of_object(const ReportObject *object);
/* What there is to say of a resource itself, such as "no change". It may be empty. */
char *fate_of_resource(const Report *report);
char *plan_summary(const Results *results);

#endif
