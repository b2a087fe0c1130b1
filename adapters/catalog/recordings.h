/* Declares the recordings of a catalog, each of which takes the place of a spec for one resource.
 */
#ifndef ADAPTERS_CATALOG_RECORDINGS_H
#define ADAPTERS_CATALOG_RECORDINGS_H

#include "catalog/catalog.h"
#include "report/report.h"
#include "store/store.h"

typedef struct {
    json_t *recording; /* NULL if none could be made. The verdict and the reason then say why. */
    Verdict verdict;
    char *reason;
    char
        *edition; /* For a fresh run, the result of edition_of() for the resource that was given. */
} Recorded;

/* Have the resources of a kind audited, even if it has no spec. It moves the catalog's operators.
 */
void catalog_add_kind(Catalog *catalog, const char *api_version, const char *kind);
/*
 * Take `recorded` for a resource, in place of what it had. An empty context stands for any. It
 * calls catalog_add_kind().
 */
void catalog_add_recorded(Catalog *catalog, const char *context, Identity resource,
                          Recorded recorded);
/* NULL if the resource has none. */
const Recorded *find_recorded(const Operator *operator_, const char *context, Identity resource);
/* Whether a recording has an object of this kind, as it has an operator's nested resources. */
bool is_kind_recorded(const Catalog *catalog, const char *kind);
void forget_recordings(Operator *operator_);

/* A text that changes whenever the resource's spec does. The caller frees it. */
char *edition_of(const json_t *resource);

/*
 * The objects that a check against a recording reads, in the form of specdrift_needs(). An entry
 * with "optional" is of a kind that the user need not be allowed to read. `recording` may be NULL.
 */
json_t *needs_of_recording(const json_t *recording, const char *namespace);

/*
 * What a resource owns of these kinds may be left over, even if its recording has none of them. The
 * last entry is empty.
 */
extern const Identity COMMONLY_OWNED[];

#endif
