/* Declares a rehearsal: the operator makes an edit to a copy of the live objects, in the sandbox.
 */
#ifndef ADAPTERS_PLAN_TRIAL_EDIT_H
#define ADAPTERS_PLAN_TRIAL_EDIT_H

#include "recording/resources.h"
#include "sandbox/sandbox.h"

typedef struct {
    bool has_edit;
    json_t *before;   /* The objects just before the edit, or with none, before the operator ran. */
    json_t *after;    /* The objects at the end. */
    json_t *resource; /* The resource at the end. */
    json_t *refused;  /* The writes that the server refused, as {"kind", "name", "message"}. */
    bool has_crashed; /* The operator crashed, and went on after a restart. */
} Rehearsal;

/*
 * The server lets a claim grow only if its class allows that. This gives a trial that holds the
 * classes of the source's claims, to be closed after the last rehearsal. It may be NULL.
 */
Trial *copy_storage_classes(Sandbox *sandbox, const Source *source);
/*
 * `recorded` has the edited resource, `today` has the live one, and `objects` are its live
 * objects. On failure the resource gets the reason. Free the rehearsal in either case.
 */
bool rehearse(Rehearsal *rehearsal, Sandbox *sandbox, RecordedResource *recorded,
              const RecordedResource *today, const json_t *objects);
void rehearsal_free(Rehearsal *rehearsal);
/* A new object with the labels, the annotations and the content of this one. */
json_t *editable_part(const json_t *object);

#endif
