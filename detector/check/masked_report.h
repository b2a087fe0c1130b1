/* Declares the two forms of a report that are fit for logs. Each gives a new copy. */
#ifndef SPECDRIFT_MASKED_REPORT_H
#define SPECDRIFT_MASKED_REPORT_H

#include "base/json.h"

/* Masks secrets, and withholds the patches that hold any. `secrets` has the known ones as keys. */
json_t *report_without_secrets(Pool *pool, const json_t *report, const json_t *secrets);
/* Keeps only names, paths and the words of fixed sets, and withholds every patch. */
json_t *report_without_values(Pool *pool, const json_t *report);

#endif
