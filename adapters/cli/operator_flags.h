/* Declares how the flags of a command that runs an operator become the sandbox's options. */
#ifndef ADAPTERS_CLI_OPERATOR_FLAGS_H
#define ADAPTERS_CLI_OPERATOR_FLAGS_H

#include "cli/cli.h"
#include "installed/installed.h"
#include "sandbox/sandbox.h"
#include "sandbox/string_list.h"

/* What the flags name in the cluster, or in the exported files. Any of it may be NULL. */
typedef struct {
    const LiveStore *store; /* It has the Deployment of --operator. */
    json_t *deployment;
    json_t *crds;      /* For an installed operator, the CRDs that are there. */
    json_t *variables; /* Those of --env-from, as NAME=VALUE. */
} LiveOperator;

typedef struct {
    SandboxOptions options;
    /* The rest holds what the options point to. */
    Installation installation;
    InstalledOperator installed;
    json_t *crds;
    StringList command, variables;
} OperatorFlags;

/*
 * Reads COMMAND, --operator-files, --env, --root and --no-isolation. `crds` are those of --crd.
 * Free the result after a failure too.
 */
bool read_operator_flags(OperatorFlags *flags, const Arguments *arguments, const json_t *crds,
                         const LiveOperator *live, Failure *failure);
void operator_flags_free(OperatorFlags *flags);
/* Explains the failure on standard error, with the end of the operator's log if that is not NULL.
 */
void complain_about_operator(const Failure *failure, const char *log);

#endif
