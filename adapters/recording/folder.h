/* Declares how recordings are kept in a folder, one file for each resource. */
#ifndef ADAPTERS_RECORDING_FOLDER_H
#define ADAPTERS_RECORDING_FOLDER_H

#include "recording/resources.h"

/* Write the masked recording of each resource that has one, and count them. Failures become errors.
 */
size_t save_recordings(const char *folder, RecordedResources selected, Results *results);
/* Add the recordings in a folder to the catalog. Failures become errors. */
void load_recordings(const char *folder, Catalog *catalog, Results *results);

#endif
