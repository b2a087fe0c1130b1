/* Declares what the files of this folder share. */
#ifndef ADAPTERS_PLAN_INTERNAL_H
#define ADAPTERS_PLAN_INTERNAL_H

#include "plan/predict.h"
#include "recording/objects.h"

/* ---- overlay.c ---- */

/*
 * The live resource with the edit laid over it. What the operator or the server filled in stays.
 * `owned` is an array of the objects that the resource owns. `live` is NULL for a new resource.
 */
json_t *overlay_edit(const json_t *edited, const json_t *live, const json_t *owned);

/* ---- schema.c ---- */

typedef struct {
    const json_t *edited; /* As it is in the file. */
    const Stored *origin;
    json_t *overlaid;
    const json_t *live; /* These three may be NULL. */
    const json_t *crd;
    const Operator *operator_;
    Results *results;
} EditCheck;

/*
 * The overlaid resource with its CRD's defaults. If the server would refuse it or drop a field, it
 * adds errors with their file and line, and gives NULL. With no CRD, the only error is a new field
 * that looks like a misspelling of one that the operator's spec reads.
 */
json_t *resource_as_stored(const EditCheck *check);

/* ---- trial_edit.c ---- */

/*
 * The server lets a claim grow only if its class allows that. This gives a trial that holds the
 * classes of the source's claims, to be closed after the last edit. It may be NULL.
 */
Trial *copy_storage_classes(Sandbox *sandbox, const Source *source);
/*
 * Has the operator edit a copy of the live resource `today` and its `objects` into `edited`. Gives
 * {"before", "after", "refused", "hasEdit", "hasCrashed"}: the objects just before the edit and at
 * the end, and what happened between. On failure it gives NULL, and `edited` gets the reason.
 */
json_t *try_edit(Sandbox *sandbox, RecordedResource *edited, const RecordedResource *today,
                 const json_t *objects);

#endif
