/* The built-in specs as they were written, comments and all. Generated from specs/. */
#ifndef ADAPTERS_SPEC_SOURCES_H
#define ADAPTERS_SPEC_SOURCES_H

#include <stddef.h>

typedef struct {
    const char *name;
    const unsigned char *text;
    size_t length;
} SpecSource;

/* Ends with an empty row. */
extern const SpecSource spec_sources[];

#endif
