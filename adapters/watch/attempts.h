/* Declares what a watch remembers about the patches that it has tried for one resource. */
#ifndef ADAPTERS_WATCH_ATTEMPTS_H
#define ADAPTERS_WATCH_ATTEMPTS_H

#include "fix/step.h"

/* The memory of one object. Times are those of seconds_now(). */
typedef struct {
    json_t *input; /* The object and the patch that `answer` holds for. */
    Answer answer; /* What the server makes of that patch. */
    double answered_at;

    const ReportObject *last; /* The object whose patch was last sent or withheld. */
    Report *before;           /* The report that `last` is a part of. */
    bool was_withheld;
    Report *after;            /* If that patch succeeded, the report on the server's answer. */
    long long stored_version; /* If it was stored, the resourceVersion that it led to; else 0. */
    double patched_at;
    double next_patch_at;
    int reverts;
} Attempt;

/* The attempt for an object. It is added to the table if it is not there. */
Attempt *attempt_for(Table *attempts, const ReportObject *object);
/* Free the attempts, and leave the table empty. */
void attempts_clear(Table *attempts);

/* Whether the remembered answer is for this live object and this patch. */
bool has_answer(const Attempt *attempt, const json_t *live, const ReportObject *object);
/* Remember an answer, and take over what it holds. */
void keep_answer(Attempt *attempt, const json_t *live, const ReportObject *object, Answer answer);

#endif
