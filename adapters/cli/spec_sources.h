/* Declares the source text of the built-in specs, which the build generates from specs/. */
#ifndef ADAPTERS_SPEC_SOURCES_H
#define ADAPTERS_SPEC_SOURCES_H

#include <stddef.h>

typedef struct {
    const char *name;
    const unsigned char *text;
    size_t length;
} SpecSource;

/* The table ends with an empty row. */
extern const SpecSource spec_sources[];

#endif
