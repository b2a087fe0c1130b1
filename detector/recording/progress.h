/* Declares how to tell how far an operator has got. The sandbox and recordings share these rules.
 */
#ifndef SPECDRIFT_RECORDING_PROGRESS_H
#define SPECDRIFT_RECORDING_PROGRESS_H

#include "base/object.h"

/* The resource's condition of this type, or NULL. */
const json_t *find_condition(const json_t *resource, const char *type);
/* Whether the condition says that the operator has not finished. Accepts NULL. */
bool is_unmet(const json_t *condition);
/* Whether the resource's status speaks of an earlier spec. */
bool has_outdated_status(const json_t *resource);

/* Jobs and the like show what has happened, so a live installation rightly has other ones. */
bool is_history_kind(const char *kind);
/* The entry of this kind and name in an array of objects, or of {"kind", "name"}. NULL if none. */
json_t *find_named(const json_t *list, Identity identity);

#endif
