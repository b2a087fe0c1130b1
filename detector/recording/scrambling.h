/*
 * Declares how secrets are altered for one more run of an operator. Whatever then comes out
 * differently is made from them, however the operator has encoded or hashed them.
 */
#ifndef SPECDRIFT_RECORDING_SCRAMBLING_H
#define SPECDRIFT_RECORDING_SCRAMBLING_H

#include "base/json.h"

/*
 * Gives a new {"object", "originals"}, or NULL without memory. In a Secret it alters the data, and
 * in any other object all that its fingerprint leaves out, given the `recorded` objects of a masked
 * recording. "originals" maps each altered text to what it was.
 */
json_t *copy_scrambling_secrets(const json_t *object, const json_t *recorded);

#endif
