/* Declares how the objects that a resource names get into the sandbox. */
#ifndef ADAPTERS_RECORDING_INPUTS_H
#define ADAPTERS_RECORDING_INPUTS_H

#include "recording/resources.h"

/*
 * Fill in each resource's `inputs` and `lacked`. `kinds` is an array of {"apiVersion", "kind"}: the
 * custom kinds that the operator reads.
 */
void gather_inputs(Source *source, RecordedResources selected, const json_t *kinds);
/*
 * A copy of a live object that a sandbox can take. A Secret gets its keys with placeholders, which
 * differ for each `run`.
 */
json_t *copy_for_sandbox(const json_t *object, unsigned run);

#endif
