/* Checks that a document in a file is a Kubernetes object or list, and says why if it is not. */
#ifndef ADAPTERS_VALIDATE_H
#define ADAPTERS_VALIDATE_H

#include "manifest/outline.h"

/* If something is wrong, both record a fault and return false. */
bool validate_object(Outline root, const RawObject *object, Fault *fault);
/* Whether the object is valid, except that it leaves the choice of its name to the server. */
bool has_only_generate_name(Outline root, const RawObject *object);
bool validate_list(Outline root, Position position, Fault *fault);

#endif
