/* Declares how recordings are made, by running the operator in a sandbox. */
#ifndef ADAPTERS_RECORDING_DERIVE_H
#define ADAPTERS_RECORDING_DERIVE_H

#include "recording/recorder.h"

/*
 * Derive each resource twice, and give it a recording or the reason why it has none. One that has a
 * verdict already is passed over.
 */
void derive_all(const Recorder *recorder, RecordedResources selected);

/* Create a copy of a live object that nothing owns, and that has no status. */
bool create_unowned(Trial *trial, const json_t *object, unsigned run, Failure *failure);

#endif
