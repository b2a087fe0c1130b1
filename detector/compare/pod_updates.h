/* Declares the changes, other than a new image, that the server allows in a Pod's spec. */
#ifndef SPECDRIFT_POD_UPDATES_H
#define SPECDRIFT_POD_UPDATES_H

#include "compare/comparison.h"

/* Reports a difference that a Pod can take in place. For any other, does nothing and gives false.
 */
bool compare_pod_update(Comparison *comparison, const Place *place);

#endif
