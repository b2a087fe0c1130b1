/* Declares what the sandbox and recordings both need to know of an operator's objects. */
#ifndef SPECDRIFT_RECORDING_OBJECTS_H
#define SPECDRIFT_RECORDING_OBJECTS_H

#include "base/object.h"

/* ---- objects.c ---- */

/* Jobs and the like show what has happened, so a live installation rightly has other ones. */
bool is_history_kind(const char *kind);
/* Whether an operator may leave the object because of its data. `others` are the live objects. */
bool may_be_kept_on_purpose(const json_t *object, const json_t *others);
/* The entry of this kind and name in an array of objects, or of {"kind", "name"}. NULL if none. */
json_t *find_named(const json_t *list, Identity identity);
/* Whether such an array has a Secret. */
bool has_secret(const json_t *list);
/* Whether a key at the top of an object holds its content, as "spec" and "data" do. */
bool is_content_key(const char *key);

/* ---- progress.c ---- */

/* The resource's condition of this type, or NULL. */
const json_t *find_condition(const json_t *resource, const char *type);
/* Whether the condition says that the operator has not finished. Accepts NULL. */
bool is_unmet(const json_t *condition);
/* The unmet condition that tells most, or NULL. One that reports a fault comes first. */
const json_t *worst_condition(const json_t *resource);
/* Whether the resource's status speaks of an earlier spec. */
bool has_outdated_status(const json_t *resource);

#endif
