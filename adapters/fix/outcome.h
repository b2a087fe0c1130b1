/* Declares how a report says what became of an object's patch. */
#ifndef ADAPTERS_FIX_OUTCOME_H
#define ADAPTERS_FIX_OUTCOME_H

#include "fix/step.h"

/* Below, `object` is a part of `report`. `reason` may be NULL. */

void set_outcome(Report *report, ReportObject *object, PatchOutcome outcome, const char *reason);
/* Say how a step ended. A stale step has no outcome yet. */
void set_outcome_of_step(Report *report, ReportObject *object, StepEnd end, const Answer *answer);
/* Name who undid a patch, and add the spec's advice. `sequel` follows the name of the writer. */
void set_reverted(Report *report, ReportObject *object, const Inspection *now,
                  const ReportFinding *finding, const char *sequel);

/*
 * The finding of `current` that shows that a patch was undone, or NULL. `patched` is the object
 * whose patch was stored, and `after` is the report on the server's answer to it.
 */
const ReportFinding *reverted_finding(const ReportObject *current, const ReportObject *patched,
                                      const Report *after);

#endif
