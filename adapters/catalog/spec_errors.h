/* Declares the search for every error that keeps a spec file from loading. */
#ifndef ADAPTERS_SPEC_ERRORS_H
#define ADAPTERS_SPEC_ERRORS_H

#include "support/support.h"

/* Returns an array of messages that each name the file and line. It is empty if the spec loads. */
json_t *spec_file_errors(const char *path);

#endif
