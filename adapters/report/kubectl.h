/* Commands for a POSIX shell. */
#ifndef ADAPTERS_KUBECTL_H
#define ADAPTERS_KUBECTL_H

#include "support/support.h"

/* A kubectl command that patches the object with this "apiVersion", "kind", "name" and so on. */
void put_patch_command(FILE *out, const char *context, const json_t *object, const json_t *patch);

#endif
