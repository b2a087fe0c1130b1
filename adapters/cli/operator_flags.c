/* Turns the flags of a command that runs an operator into the sandbox's options. */
#include "cli/operator_flags.h"

#include "base/json.h"
#include "support/terminal.h"

static const char *const NO_VARIABLES[] = {NULL};

static bool check_variable(const char *variable, Failure *failure)
{
    if (*variable == '=' || !strchr(variable, '='))
        return failed(failure, "--env takes NAME=VALUE, not \"%s\"", variable);
    if (starts_with(variable, "KUBECONFIG=") || starts_with(variable, "WATCH_NAMESPACE="))
        return failed(failure, "--env cannot set %.*s, since the sandbox does",
                      (int)strcspn(variable, "="), variable);
    return true;
}

static void add_texts(StringList *list, const json_t *texts)
{
    const json_t *text;
    EACH_ITEM (text, texts)
        STRINGS_ADD(list, json_string_value(text));
}

static void add_words(StringList *list, Words words)
{
    for (size_t i = 0; i < words.count; i++)
        STRINGS_ADD(list, words.items[i]);
}

/* ---- An installed operator ---- */

static bool find_installation(OperatorFlags *flags, const Arguments *arguments,
                              const LiveOperator *live, Failure *failure)
{
    if (arguments->operator_name && arguments->operator_files.count)
        return failed(failure, "give --operator or --operator-files, not both");
    if (arguments->no_isolation && !*arguments->operator_command)
        return failed(
            failure,
            "an image needs the isolation that --no-isolation waives; give a command after --");
    if (arguments->operator_files.count)
        return installation_of_files(&flags->installation, arguments->operator_files, failure);
    installation_of_live(&flags->installation, live->store, live->deployment);
    json_array_extend(flags->installation.objects, live->crds);
    return true;
}

/* Without namespaces of its own, nothing can be mounted, and its ports would be the machine's. */
static void do_without_isolation(InstalledOperator *installed)
{
    complain("warning: with --no-isolation the operator gets no volumes, no in-cluster "
             "configuration and no calls of its webhooks");
    installed->has_all_variables &= !json_array_size(installed->pod.folders);
    json_array_clear(installed->pod.webhooks);
}

static bool read_installed(OperatorFlags *flags, const Arguments *arguments,
                           const LiveOperator *live, Failure *failure)
{
    StringList given = {0};
    add_texts(&given, live->variables);
    add_words(&given, arguments->variables);
    Overrides overrides = {*arguments->operator_command ? arguments->operator_command : NULL,
                           arguments->root,
                           {(const char **)given.items, given.count}};
    bool ok = find_installation(flags, arguments, live, failure) &&
              installed_operator_read(&flags->installed, &flags->installation, &overrides, failure);
    strings_free(&given);
    if (!ok)
        return false;
    if (arguments->no_isolation)
        do_without_isolation(&flags->installed);
    json_t *all = json_array();
    json_array_extend(all, live->crds);
    json_array_extend(all, flags->installation.objects);
    json_array_extend(all, (json_t *)flags->options.crds);
    flags->options.crds = flags->crds = crds_among(all);
    json_decref(all);
    add_texts(&flags->command, flags->installed.command);
    add_texts(&flags->variables, flags->installed.variables);
    flags->options.command = (const char *const *)flags->command.items;
    flags->options.root = flags->installed.root;
    flags->options.pod = &flags->installed.pod;
    return json_array_size(flags->crds) ||
           failed(failure, "no CRD comes with the operator; give its own with --crd");
}

/* ---- All flags ---- */

bool read_operator_flags(OperatorFlags *flags, const Arguments *arguments, const json_t *crds,
                         const LiveOperator *live, Failure *failure)
{
    *flags = (OperatorFlags){{.crds = crds,
                              .command = arguments->operator_command,
                              .root = arguments->root,
                              .no_isolation = arguments->no_isolation,
                              .kubeconfig = arguments->kubeconfig}};
    for (size_t i = 0; i < arguments->variables.count; i++)
        if (!check_variable(arguments->variables.items[i], failure))
            return false;
    if ((arguments->operator_name || arguments->operator_files.count) &&
        !read_installed(flags, arguments, live, failure))
        return false;
    add_texts(&flags->variables, live->variables);
    flags->options.copied_variables = flags->variables.count;
    add_words(&flags->variables, arguments->variables);
    flags->options.environment =
        flags->variables.count ? (const char *const *)flags->variables.items : NO_VARIABLES;
    return true;
}

void operator_flags_free(OperatorFlags *flags)
{
    installation_free(&flags->installation);
    installed_operator_free(&flags->installed);
    json_decref(flags->crds);
    strings_free(&flags->command);
    strings_free(&flags->variables);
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
