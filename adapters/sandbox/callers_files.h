/* Declares which of the user's files an operator sees when it does not run in an image. */
#ifndef ADAPTERS_SANDBOX_CALLERS_FILES_H
#define ADAPTERS_SANDBOX_CALLERS_FILES_H

#include "sandbox/sandbox.h"
#include "sandbox/view.h"

/*
 * A map whose keys are paths without links. The value is false for a home folder, and true for
 * what holds credentials: the kubeconfigs and the files that they name.
 */
json_t *find_private_paths(const SandboxOptions *options);
/* The path of a program in the operator's PATH, or NULL. */
char *find_operators_program(const SandboxOptions *options, const char *name);
/* Shows the system's folders, the current one and what the command names. */
void show_callers_files(View *view, const SandboxOptions *options);
/* Covers the private paths and the sandbox's own folder. They may lie inside a --root too. */
void cover_private_files(View *view, const SandboxOptions *options, const json_t *private_paths,
                         const char *sandbox_folder);

#endif
