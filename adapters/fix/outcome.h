/* Declares how a report says what became of an object's patch. */
#ifndef ADAPTERS_FIX_OUTCOME_H
#define ADAPTERS_FIX_OUTCOME_H

#include "fix/step.h"

/* `shown` is an object's entry as the user sees it. The others come from unmasked reports. */

/* `reason` may be NULL. */
void set_outcome(json_t *shown, const char *outcome, const char *reason);
bool has_outcome(const json_t *shown, const char *outcome);
/* Say how a step ended. A stale step has no outcome yet. */
void set_outcome_of_step(json_t *shown, StepEnd end, const Answer *answer);

/*
 * The finding of `current` that shows that a patch was undone, or NULL. `patched` is the entry
 * whose patch was stored, and `after` is the report on the server's answer to it.
 */
const json_t *reverted_finding(const json_t *current, const json_t *patched, const json_t *after);
/* Name who undid a patch, and add the spec's advice. `sequel` follows the name of the writer. */
void set_reverted(json_t *shown, const Inspection *now, const json_t *finding, const char *sequel);

#endif
