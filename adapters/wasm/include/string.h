/* The part of <string.h> that the detector uses. */
#ifndef SPECDRIFT_WASM_STRING_H
#define SPECDRIFT_WASM_STRING_H

#include "host.h"

/* WebAssembly has an instruction for each of these. */
#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset

/* Go's versions of these work on many bytes at a time. */
FROM_HOST(memcmp) int memcmp(const void *a, const void *b, size_t length);
FROM_HOST(memmem) void *memmem(const void *bytes, size_t length, const void *part, size_t size);
FROM_HOST(strlen) size_t strlen(const char *text);

void *memchr(const void *bytes, int wanted, size_t length);
char *strchr(const char *text, int wanted);
int strcmp(const char *a, const char *b);
size_t strcspn(const char *text, const char *set);
int strncmp(const char *a, const char *b, size_t limit);
size_t strnlen(const char *text, size_t limit);
char *strpbrk(const char *text, const char *set);
char *strrchr(const char *text, int wanted);
size_t strspn(const char *text, const char *set);
char *strstr(const char *text, const char *part);

#endif
