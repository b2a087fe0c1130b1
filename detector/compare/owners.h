/* Who wrote a place, as the live object's managedFields tell. */
#ifndef SPECDRIFT_OWNERS_H
#define SPECDRIFT_OWNERS_H

#include "compare/comparison.h"

enum { WRITER_OPERATOR = 1 << 0, WRITER_OTHER = 1 << 1, WRITER_UNKNOWN = 1 << 2 };

/* One of the three. A place that nobody owns came from a webhook, which is another writer. */
unsigned writer_of(Comparison *comparison, const Place *place);
/* The names of the managers that own the place or something in it. */
json_t *managers_of(Comparison *comparison, const Place *place);
/* The one of them to name in a report: a stranger before the operator. NULL if there is none. */
const char *likeliest_manager(Comparison *comparison, const json_t *managers);

#endif
