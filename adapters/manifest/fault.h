/* Defines the readers' limits on input, and the record of a fault found in it. */
#ifndef ADAPTERS_FAULT_H
#define ADAPTERS_FAULT_H

#include "manifest/document.h"

enum {
    MIB = 1024 * 1024,
    MAX_OBJECT_SIZE = 8 * MIB, /* An API server accepts at most 3 MiB. */
    MAX_FILE_NESTING = 200,
    MAX_VALUES = 400000, /* Each value can take 300 bytes once it is parsed. */
};

#define TOO_LARGE "larger than the limit of 8 MiB for one object or document"
#define TOO_DEEP "nested deeper than the limit of 200 levels"
#define TOO_MANY_VALUES "more than the limit of 400000 values in one object or document"
#define CUT_SHORT "the text ends in the middle of a value; was it cut short?"
#define HELM_TEMPLATE "this looks like a raw Helm template; render it first with `helm template`"
#define ITEMS_REPEATED "the list has items twice; is a --- missing between two lists?"
#define BARE_ARRAY "expected an object, not an array; put the objects in the items of a List"

/* The cause is "" while all is well. It never quotes the input, which may be a secret. */
typedef struct {
    Position position;
    char cause[256];
} Fault;

/* Record a fault, unless one is recorded already. Always returns false. */
bool fault_at(Fault *fault, Position position, const char *format, ...) PRINTF_LIKE(3);

static inline bool is_faulty(const Fault *fault)
{
    return fault->cause[0] != '\0';
}

#endif
