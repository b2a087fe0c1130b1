/* Declares the names that the completion scripts ask the program for while the user types. */
#ifndef ADAPTERS_CLI_COMPLETION_NAMES_H
#define ADAPTERS_CLI_COMPLETION_NAMES_H

#include "cli/cli.h"

bool print_contexts(const Arguments *arguments, Failure *failure);
bool print_namespaces(const Arguments *arguments, Failure *failure);

#endif
