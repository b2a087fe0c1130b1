/* The part of <stdlib.h> that the detector uses. */
#ifndef SPECDRIFT_WASM_STDLIB_H
#define SPECDRIFT_WASM_STDLIB_H

#include <stddef.h>

/* It reads decimal numbers only: no hexadecimal, and no words such as "inf". */
double strtod(const char *text, char **end);

/* The base must be given, and the digits have no prefix. */
long strtol(const char *text, char **end, int base);
long long strtoll(const char *text, char **end, int base);
unsigned long strtoul(const char *text, char **end, int base);

void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
