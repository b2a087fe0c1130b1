/* Declares how live objects are checked against recordings, wherever those came from. */
#ifndef ADAPTERS_RECORDING_JUDGE_H
#define ADAPTERS_RECORDING_JUDGE_H

#include "recording/subjects.h"

/*
 * Put an entry for each subject in the results. A cluster is read anew, and drift in it counts only
 * if it lasts for `settle` seconds.
 */
void audit_subjects(Source *source, Subjects subjects, double settle);

/* Read the kinds that the subjects' recordings hold, and those that could be left over. */
void read_recorded_kinds(Source *source, Subjects subjects);
/* The objects that a subject owns, or that its recording names. */
json_t *live_objects_of(const Source *source, const Subject *subject);
/* The entry that the user sees for a subject, given its live objects. */
json_t *judge_subject(const Source *source, const Subject *subject, const json_t *objects);

#endif
