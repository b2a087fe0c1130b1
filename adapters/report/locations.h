/* Declares where in the input files each object stands, for the formats that point at lines. */
#ifndef ADAPTERS_REPORT_LOCATIONS_H
#define ADAPTERS_REPORT_LOCATIONS_H

#include "store/store.h"
#include "support/words.h"

typedef struct {
    const char *file; /* NULL if the object is in none of the files. */
    int line;
} Location;

/* Read the files and folders once more, into an index. Standard input and pipes are passed over. */
json_t *locations_read(Words paths);
/*
 * Find an object. With a `field` such as "spec.headless", the line is
 * that of the field, or of the nearest map around it that the file has.
 */
Location location_of(const json_t *locations, Identity object, const char *field);

#endif
