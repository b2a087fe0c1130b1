/* Declares Step: what is to be done to one object, and what the object is before and after. */
#ifndef SPECDRIFT_STEP_H
#define SPECDRIFT_STEP_H

#include "compare/comparison.h"

typedef struct {
    Comparison *comparison;
    size_t index; /* The object's position among the report's objects. */
    Action action;
    const char *withheld;
    Positions waits_for;
    json_t *relies_on; /* The objects that the patched pods name, and that were not given. */
    /* These are worked out on first use, so read them through the functions below. */
    const json_t *patch;
    const json_t *result;
    const json_t *desired;
    const json_t *references_before;
    const json_t *references_after;
} Step;

Step step_of(Comparison *comparison, size_t index);
bool step_is_for(const Step *step, const char *kind);
/* Whether the object's kind has a pod template. */
bool step_is_for_workload(const Step *step);
bool step_has_patch(const Step *step);
/* Whether its patch gives a workload's pods a new template, and whether they are then replaced. */
bool step_changes_pods(const Step *step);
bool step_restarts_pods(Step *step);
bool share_namespace(const Step *a, const Step *b);
/* The object's kind and name, for a message. */
const char *step_label(const Step *step);

/* The JSON Patch; NULL if there is none. */
const json_t *step_patch(Step *step);
/* The live object; NULL if there is none, or if it was not read. */
const json_t *step_before(const Step *step);
/* The object once it is patched or created; NULL if it is deleted, or if that is not known. */
const json_t *step_after(Step *step);
/* What is known of the desired object; NULL if nothing is. */
const json_t *step_desired(Step *step);

void step_wait_for(Step *step, const Step *earlier);
/* Records why the step must not be taken. The first reason stays. */
void step_withhold(Step *step, const char *reason);

#endif
