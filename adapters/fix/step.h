/* Declares how one step of a repair plan is taken, by `fix` and by `fix --watch` alike. */
#ifndef ADAPTERS_FIX_STEP_H
#define ADAPTERS_FIX_STEP_H

#include "fix/requests.h"

/* What the server made of a patch. */
typedef struct {
    Reply reply;
    Failure failure;    /* Why the reply is not REPLY_OK. */
    json_t *live;       /* With REPLY_OK, the object as the patch leaves it. */
    Report *report;     /* With REPLY_OK, the report with that object in the old one's place. */
    bool restarts_pods; /* Admission gives the pods a new template, although the patch does not. */
} Answer;

/* Release what an answer holds, and leave it empty. */
void answer_free(Answer *answer);

/* Below, `object` is a part of the resource's report. */

/* Have the server try an object's patch and store nothing. */
Answer try_patch(const LiveResource *resource, const ReportObject *object);

typedef enum {
    STEP_APPLIED,
    STEP_ACCEPTED, /* The dry run succeeded, and no more was asked for. */
    STEP_NEEDLESS, /* The server would leave every finding as it is, so nothing was sent. */
    STEP_WITHHELD, /* The dry run showed more than the plan had allowed. */
    STEP_STALE,    /* The resource or the object has changed since it was checked. */
    STEP_REFUSED,
    STEP_FAILED,  /* The patch was not stored, for want of a right or of a working server. */
    STEP_UNKNOWN, /* The patch may have been stored. */
    STEP_STOPPED, /* The program was asked to stop before the patch was sent. */
} StepEnd;

typedef struct {
    bool dry_run;
    bool approved_in_advance; /* If false, pods may restart only if the plan said so. */
    const atomic_bool *stop;  /* Once true, no patch is sent. May be NULL. */
} StepOptions;

/*
 * Confirm the resource, try the patch as a dry run, send it, and find out what happened. `tried`
 * is the answer of try_patch() if the caller has one, or NULL. The caller frees `answer`.
 */
StepEnd take_step(const LiveResource *resource, const ReportObject *object,
                  const StepOptions *options, const Answer *tried, Answer *answer);

#endif
