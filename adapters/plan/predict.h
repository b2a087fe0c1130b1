/* Declares the two ways in which `plan` finds what edited resources would change. */
#ifndef ADAPTERS_PLAN_PREDICT_H
#define ADAPTERS_PLAN_PREDICT_H

#include "recording/recorder.h"

/* Put an entry in the results for each of an array of edited resources, going by their specs. */
void predict_with_specs(Source *source, const json_t *edits);
/*
 * The same for resources that have been recorded. It then has the operator make each edit to a copy
 * of the live objects, and sets "operatorApplies" on each finding.
 */
void predict_with_operator(Source *source, const Recorder *recorder, RecordedResources selected);

#endif
