/* Declares how live objects are checked against recordings, wherever those came from. */
#ifndef ADAPTERS_RECORDING_JUDGE_H
#define ADAPTERS_RECORDING_JUDGE_H

#include "recording/resources.h"

/* Read the kinds that the resources' recordings hold, and those that could be left over. */
void read_recorded_kinds(LiveStore *source, RecordedResources selected);
/* The objects that a resource owns, or that its recording names. */
json_t *live_objects_of(const LiveStore *source, const RecordedResource *recorded);
/* The report on a resource, given its live objects. */
Report *check_recorded(const LiveStore *source, const RecordedResource *recorded,
                       const json_t *objects);

#endif
