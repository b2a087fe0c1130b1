/* Declares how the flags of a command that runs an operator become the sandbox's options. */
#ifndef ADAPTERS_CLI_OPERATOR_FLAGS_H
#define ADAPTERS_CLI_OPERATOR_FLAGS_H

#include "cli/cli.h"
#include "sandbox/sandbox.h"

/* Reads COMMAND, --env, --root and --no-isolation. Free the result after a failure too. */
bool read_operator_flags(const Arguments *arguments, const json_t *crds, SandboxOptions *sandbox,
                         Failure *failure);
void operator_flags_free(SandboxOptions *sandbox);
/* Explains the failure on standard error, with the end of the operator's log if that is not NULL.
 */
void complain_about_operator(const Failure *failure, const char *log);

#endif
