/* Declares how `plan` reads edited resources, and finds what they would change. */
#ifndef ADAPTERS_PLAN_PREDICT_H
#define ADAPTERS_PLAN_PREDICT_H

#include "recording/recorder.h"

/*
 * Lay each resource in the files over its live one. Gives an array of the results, without those
 * that have an error. With a `recorder` the resources are those of its operator, and otherwise
 * those that have a spec.
 */
json_t *read_edits(Words paths, Source *source, const Recorder *recorder);

/* Put an entry in the results for each of an array of edited resources, going by their specs. */
void predict_with_specs(Source *source, const json_t *edits);
/*
 * The same for resources that have been recorded. It then has the operator make each edit to a copy
 * of the live objects, and sets "operatorApplies" on each finding.
 */
void predict_with_operator(Source *source, const Recorder *recorder, RecordedResources selected);

#endif
