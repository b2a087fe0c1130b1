/* Declares how recordings are kept in a folder, one file for each resource. */
#ifndef ADAPTERS_RECORDING_FOLDER_H
#define ADAPTERS_RECORDING_FOLDER_H

#include "recording/resources.h"

/* Write the masked recording of each resource that has one. Failures become errors. */
void save_recordings(const char *folder, RecordedResources selected, Results *results);
/*
 * Read a folder, and give the selected resources of the kinds that it has recordings of. Each has
 * its recording, or is unchecked. Failures become errors.
 */
RecordedResources load_recordings(const char *folder, Source *source);

#endif
