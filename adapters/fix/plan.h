/* Declares the rule by which the steps of the library's repair plan are taken. */
#ifndef ADAPTERS_FIX_PLAN_H
#define ADAPTERS_FIX_PLAN_H

#include "support/support.h"

/* The entry of the report's "objects" that a step of its "plan" repairs. */
json_t *object_of_step(const json_t *report, const json_t *step);
/* The step that repairs an object, whose entry may come from another report. NULL if none does. */
const json_t *step_for(const json_t *report, const json_t *object);

/*
 * Note in `done`, a JSON object that starts empty, that an object's step has succeeded. `after` is
 * the report on the server's answer to the patch, or NULL if the step has only been planned.
 */
void mark_done(json_t *done, const json_t *object, json_t *after);
/* Why a step of this report must not be taken now, or NULL if it may. `space` may hold the text. */
const char *reason_to_withhold(const json_t *report, const json_t *step, const json_t *done,
                               Failure *space);

/* Take an object's step out of an entry's plan, and withhold the steps that wait for it. */
void drop_step(json_t *entry, const json_t *object);

#endif
