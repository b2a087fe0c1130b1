/* Matches an object against a label selector, as a request to the API server spells it. */
#ifndef SPECDRIFT_SELECTOR_H
#define SPECDRIFT_SELECTOR_H

#include "base/json.h"

bool matches_selector(const json_t *object, const char *selector);

#endif
