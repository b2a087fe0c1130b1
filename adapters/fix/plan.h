/* Declares the rule by which the steps of the library's repair plan are taken. */
#ifndef ADAPTERS_FIX_PLAN_H
#define ADAPTERS_FIX_PLAN_H

#include "report/copies.h"

/* A step that has succeeded. Both members are borrowed. */
typedef struct {
    Identity object;
    const Report
        *after; /* On the server's answer to the patch. NULL if the step is only planned. */
} DoneStep;

typedef ARRAY_OF(DoneStep) DoneSteps;

/* Why a step of this report must not be taken now, or NULL if it may. `space` may hold the text. */
const char *reason_to_withhold(const Report *report, const ReportStep *step, DoneSteps done,
                               Failure *space);

#endif
