/* Declares how the report on one resource is built. */
#ifndef SPECDRIFT_REPORT_BUILDER_H
#define SPECDRIFT_REPORT_BUILDER_H

#include "compare/comparison.h"

typedef struct {
    CompareContext context;
    Report report;
    Comparison **comparisons; /* report_conclude() gives the report an object for each. */
    size_t count;
    size_t compared; /* Counts the objects that were compared, or found missing or left over. */
    size_t not_compared;
    const char *unreadable;          /* Why it cannot be called in sync, if a kind was not read. */
    const char *uncompared_workload; /* The same, if a workload was not compared. */
    const char *absent_workload;     /* The same, for one that was not given at all. */
    bool has_compared_workload;
    const char *obstacle; /* If not NULL, why no object may be repaired yet. */
} ReportBuilder;

/* Gives the options, or the defaults for NULL. */
const specdrift_options *checked_options(Pool *pool, const specdrift_options *options);

/* Fails unless the argument of this name is a list, or NULL. */
void require_list(Pool *pool, const json_t *list, const char *name);
ReportBuilder *report_builder_new(Pool *pool, const json_t *resource,
                                  const specdrift_options *options);
/* Each adds an object. */
void report_add_compared(ReportBuilder *builder, Comparison *comparison);
void report_add_missing(ReportBuilder *builder, Comparison *comparison, const Trace *because);
void report_add_left_over(ReportBuilder *builder, const json_t *live, const Trace *because,
                          DataRules data);
void report_add_noted(ReportBuilder *builder, Identity identity, NoteType type,
                      const char *message);
/* For an object that should exist or does, but that could not be compared. */
void report_add_unread(ReportBuilder *builder, Identity identity, bool exists, const char *message);
/* Says that this Deployment of the operator has no pod. Accepts NULL. */
void report_note_stopped_operator(ReportBuilder *builder, const json_t *deployment);

/* Forgets the entries so far, so that the objects can be compared again. */
void report_clear_objects(ReportBuilder *builder);
/* Finishes the report, with the verdict that follows from the objects that were added. */
void report_conclude(ReportBuilder *builder);
/* Finishes a report in which nothing is compared. */
void report_conclude_early(ReportBuilder *builder, Verdict verdict, const char *reason);

typedef ReportBuilder *(*ReportJob)(Pool *pool, const void *context);
/* Runs the job in a pool of its own, and keeps its report. */
specdrift_status report_run(Report **out, ReportJob job, const void *context,
                            specdrift_error *error);

#endif
