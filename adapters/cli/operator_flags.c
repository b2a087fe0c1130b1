/* Turns the flags of a command that runs an operator into the sandbox's options. */
#include "cli/operator_flags.h"

#include "support/terminal.h"

static bool check_variable(const char *variable, Failure *failure)
{
    if (*variable == '=' || !strchr(variable, '='))
        return failed(failure, "--env takes NAME=VALUE, not \"%s\"", variable);
    if (has_prefix(variable, "KUBECONFIG=") || has_prefix(variable, "WATCH_NAMESPACE="))
        return failed(failure, "--env cannot set %.*s, since the sandbox does",
                      (int)strcspn(variable, "="), variable);
    return true;
}

bool read_operator_flags(const Arguments *arguments, const json_t *crds, SandboxOptions *sandbox,
                         Failure *failure)
{
    const char **variables = xcalloc(arguments->variables.count + 1, sizeof *variables);
    *sandbox = (SandboxOptions){.crds = crds,
                                .command = arguments->operator_command,
                                .environment = variables,
                                .root = arguments->root,
                                .no_isolation = arguments->no_isolation,
                                .kubeconfig = arguments->kubeconfig};
    for (size_t i = 0; i < arguments->variables.count; i++) {
        variables[i] = arguments->variables.items[i];
        if (!check_variable(variables[i], failure))
            return false;
    }
    return true;
}

void operator_flags_free(SandboxOptions *sandbox)
{
    free((void *)sandbox->environment);
}

void complain_about_operator(const Failure *failure, const char *log)
{
    complain("%s%s", failure->message,
             !log   ? ""
             : *log ? ". Its log ends:"
                    : ". Its log is empty.");
    while (log && *log) {
        size_t length = strcspn(log, "\n");
        put_line(stderr, "  %.*s", (int)length, log);
        log += length + (log[length] != '\0');
    }
}
