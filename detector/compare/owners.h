/* Declares how to find who wrote a field, from the live object's managedFields. */
#ifndef SPECDRIFT_OWNERS_H
#define SPECDRIFT_OWNERS_H

#include "compare/comparison.h"

enum { WRITER_OPERATOR = 1 << 0, WRITER_OTHER = 1 << 1, WRITER_UNKNOWN = 1 << 2 };

/* Gives one WRITER_ value. A field that nobody owns came from a webhook, so it is WRITER_OTHER. */
unsigned writer_of(Comparison *comparison, const Place *place);
/* The names of the managers that own the place or something in it. */
json_t *managers_of(Comparison *comparison, const Place *place);
/*
 * Lists the managers of the field at `keys`, an array of names in fieldsV1. With `itself`, a
 * manager must own the entry itself, not just a field inside it.
 */
json_t *find_managers(Comparison *comparison, const json_t *keys, bool itself);
/* Picks the manager to name in a report, preferring one that is not the operator. May be NULL. */
const char *likeliest_manager(Comparison *comparison, const json_t *managers);
/* The WRITER_ bits of an array of managers; 0 if it is empty. */
unsigned writers_among(Comparison *comparison, const json_t *managers);
/* When a manager last wrote to the object. It is the latest that any of its fields was written. */
const char *time_of_write(const Comparison *comparison, const char *manager);
/* The name of a field or of a keyed list's live entry in fieldsV1, such as f:spec. */
const char *managed_fields_key(Pool *pool, const Place *place);

#endif
