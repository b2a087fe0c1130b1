/* Declares how one patch is written as a kubectl command for a POSIX shell. */
#ifndef ADAPTERS_KUBECTL_H
#define ADAPTERS_KUBECTL_H

#include "store/store.h"

/* Write a space, the flag, and then the value, which is quoted if a shell needs that. */
void put_argument(FILE *out, const char *flag, const char *value);
void put_patch_command(FILE *out, const char *context, Identity object, const json_t *patch);

#endif
