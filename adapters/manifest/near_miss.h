/* Says why something in a file is not quite a Kubernetes object. */
#ifndef ADAPTERS_NEAR_MISS_H
#define ADAPTERS_NEAR_MISS_H

#include "manifest/outline.h"

/* Both return false, and note a fault, if there is something to say. */
bool near_miss_check_object(Outline root, const RawObject *object, Fault *fault);
bool near_miss_check_list(Outline root, Position position, Fault *fault);

#endif
