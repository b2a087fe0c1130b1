/* Declares the edits that `plan` looks at. */
#ifndef ADAPTERS_PLAN_EDITS_H
#define ADAPTERS_PLAN_EDITS_H

#include "recording/recorder.h"

/*
 * Lay each resource in the files over its live one. Gives an array of the results, without those
 * that have an error. With a `recorder` the resources are those of its operator, and otherwise
 * those that have a spec.
 */
json_t *read_edits(Words paths, Source *source, const Recorder *recorder);

#endif
