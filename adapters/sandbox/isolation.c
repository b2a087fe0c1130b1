/* Starts an operator so that it reaches nothing but one listening socket, and writes no file. */
#include "sandbox/internal.h"

#include "sandbox/callers_files.h"
#include "support/setup.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRIVATE_HOME "/run/sandbox/home"
#define PRIVATE_KUBECONFIG "/run/sandbox/kubeconfig"
#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* ---- The command and the variables ---- */

static char *filled_in(const SandboxOptions *options, const char *text, const PodFacts *facts)
{
    return options->pod ? pod_fill_in(text, facts) : xstrdup(text);
}

static StringList operator_variables(const SandboxOptions *options, const PodFacts *facts,
                                     const char *home, const char *kubeconfig)
{
    StringList variables = {0};
    strings_add_owned(&variables, xprintf("PATH=%s", options->root ? IMAGE_PATH : search_path()));
    strings_add_owned(&variables, xprintf("HOME=%s", home));
    for (const char *const *given = options->environment; given && *given; given++)
        strings_set_variable(&variables, filled_in(options, *given, facts));
    strings_set_variable(&variables, xprintf("KUBECONFIG=%s", kubeconfig));
    strings_set_variable(&variables, xprintf("WATCH_NAMESPACE=%s", facts->watched_namespace));
    if (options->pod && !options->no_isolation) {
        strings_set_variable(&variables, xstrdup("KUBERNETES_SERVICE_HOST=127.0.0.1"));
        strings_set_variable(&variables, xprintf("KUBERNETES_SERVICE_PORT=%d", PRIVATE_PORT));
    }
    return variables;
}

/* Adds what follows the program's name. */
static void add_operators_arguments(StringList *arguments, const SandboxOptions *options,
                                    const PodFacts *facts)
{
    const json_t *word;
    strings_add_all(arguments, options->command + 1);
    EACH_ITEM (word, options->pod ? options->pod->arguments : NULL)
        strings_add_owned(arguments, pod_fill_in(json_string_value(word), facts));
}

/* The loader's variables would act on bubblewrap itself, which runs among the user's files. */
static void defer_loader_variables(StringList *variables, StringList *arguments)
{
    StringList kept = {0};
    for (size_t i = 0; i < variables->count; i++) {
        char *name = variables->items[i], *value = name;
        if (starts_with(name, "LD_") || starts_with(name, "GCONV_PATH=")) {
            strsep(&value, "=");
            STRINGS_ADD(arguments, "--setenv", name, value ? value : "");
        } else {
            STRINGS_ADD(&kept, name);
        }
    }
    strings_free(variables);
    *variables = kept;
}

static bool add_mounts(StringList *arguments, const Isolation *isolation, const PodFacts *facts,
                       const char *kubeconfig, Failure *failure)
{
    const SandboxOptions *options = isolation->options;
    View *view = view_new(options->root);
    view_add_folder(view, PRIVATE_HOME);
    view_add_file(view, PRIVATE_KUBECONFIG, kubeconfig);
    if (!options->root)
        show_callers_files(view, options);
    else if (options->pod && options->pod->working_folder)
        view_start_in(view, options->pod->working_folder);
    cover_private_files(view, options, isolation->private_paths, isolation->folder->path);
    bool ok =
        !options->pod || pod_mount(options->pod, facts, isolation->folder->path, view, failure);
    view_write_arguments(view, arguments);
    view_free(view);
    return ok;
}

/* ---- Starting ---- */

/* It has no token, since client-go sends none over plain HTTP. The proxy adds the server's. */
static const char KUBECONFIG[] =
    "{\"apiVersion\": \"v1\", \"kind\": \"Config\", \"current-context\": \"sandbox\",\n"
    " \"clusters\": [{\"name\": \"sandbox\",\n"
    "   \"cluster\": {\"server\": \"http://127.0.0.1:%d%s\"}}],\n"
    " \"users\": [{\"name\": \"sandbox\", \"user\": {}}],\n"
    " \"contexts\": [{\"name\": \"sandbox\",\n"
    "   \"context\": {\"cluster\": \"sandbox\", \"user\": \"sandbox\", \"namespace\": \"%s\"}}]}\n";

static char *write_kubeconfig(const Isolation *isolation, const char *namespace, int port,
                              const char *url_prefix, Failure *failure)
{
    char *text = xprintf(KUBECONFIG, port, url_prefix, namespace);
    char *name = xprintf("kubeconfig-%s", namespace);
    char *path = private_folder_write(isolation->folder, name, text, failure);
    free(name);
    free(text);
    return path;
}

static Launch launch_of(const StringList *arguments, const StringList *variables)
{
    return (Launch){(const char *const *)arguments->items, (const char *const *)variables->items};
}

static int dial_proxy(const void *context, int client)
{
    (void)client;
    return connect_to_path(context);
}

/* In-cluster configuration always means TLS, and the proxy speaks none. */
static bool put_relay_in_front(const Isolation *isolation, const char *namespace,
                               IsolatedOperator *started, Failure *failure)
{
    int outer = started->listener;
    char *path = xprintf("%s/proxy-%s", isolation->folder->path, namespace);
    started->listener = listen_on_path(path, failure);
    if (started->listener >= 0)
        started->relay =
            relay_start(outer, &isolation->certificates, dial_proxy, path, free, failure);
    else {
        close(outer);
        free(path);
    }
    if (!started->relay)
        process_kill(&started->process);
    return started->relay != NULL;
}

static bool start_isolated(const Isolation *isolation, const PodFacts *facts,
                           IsolatedOperator *started, Failure *failure)
{
    const SandboxOptions *options = isolation->options;
    char *kubeconfig =
        write_kubeconfig(isolation, facts->watched_namespace, PRIVATE_PORT, "", failure);
    if (!kubeconfig)
        return false;
    StringList variables = operator_variables(options, facts, PRIVATE_HOME, PRIVATE_KUBECONFIG);
    StringList arguments = {0};
    STRINGS_ADD(&arguments, isolation->program, "--unshare-user", "--unshare-pid", "--unshare-ipc",
                "--die-with-parent", "--cap-drop", "ALL");
    defer_loader_variables(&variables, &arguments);
    bool ok = add_mounts(&arguments, isolation, facts, kubeconfig, failure);
    STRINGS_ADD(&arguments, "--remount-ro", "/", "--", options->command[0]);
    add_operators_arguments(&arguments, options, facts);
    if (ok)
        started->listener = start_in_private_network(
            &started->process, launch_of(&arguments, &variables), options->root != NULL, failure);
    started->url_prefix = xstrdup("");
    strings_free(&arguments);
    strings_free(&variables);
    free(kubeconfig);
    return started->listener >= 0 &&
           (!options->pod ||
            put_relay_in_front(isolation, facts->watched_namespace, started, failure));
}

/* Every user of the machine can reach this port, so a secret in the URL stands in for a token. */
static bool start_unisolated(const Isolation *isolation, const PodFacts *facts,
                             IsolatedOperator *started, Failure *failure)
{
    int port = 0;
    started->listener = listen_on_free_port(&port, failure);
    if (started->listener < 0)
        return false;
    char *secret = random_token();
    char *home = xprintf("%s/home-%s", isolation->folder->path, secret);
    mkdir(home, 0700);
    started->url_prefix = xprintf("/%s", secret);
    char *kubeconfig =
        write_kubeconfig(isolation, facts->watched_namespace, port, started->url_prefix, failure);
    bool ok = kubeconfig != NULL;
    if (ok) {
        StringList variables = operator_variables(isolation->options, facts, home, kubeconfig);
        StringList arguments = {0};
        STRINGS_ADD(&arguments, isolation->program);
        add_operators_arguments(&arguments, isolation->options, facts);
        Launch launch = launch_of(&arguments, &variables);
        ok = process_start(&started->process, &launch, failure);
        strings_free(&arguments);
        strings_free(&variables);
    }
    free(kubeconfig);
    free(home);
    free(secret);
    return ok;
}

bool isolation_start(const Isolation *isolation, const char *namespace, bool is_real,
                     IsolatedOperator *started, Failure *failure)
{
    /* Some operators watch only their own namespace, so a made-up one has to be that too. */
    const OperatorPod *pod = isolation->options->pod;
    PodFacts facts = {is_real && pod && *pod->namespace ? pod->namespace : namespace, namespace,
                      &isolation->certificates};
    *started = (IsolatedOperator){.listener = -1};
    if (isolation->options->no_isolation ? start_unisolated(isolation, &facts, started, failure)
                                         : start_isolated(isolation, &facts, started, failure))
        return true;
    if (started->listener >= 0)
        close(started->listener);
    free(started->url_prefix);
    return false;
}

/* ---- Checking beforehand ---- */

/* Bubblewrap makes the same namespaces and mounts as it will later, and runs itself in them. */
static bool try_isolating(const Isolation *isolation, Failure *failure)
{
    const char *arguments[] = {isolation->program,
                               "--unshare-user",
                               "--unshare-pid",
                               "--ro-bind",
                               "/",
                               "/",
                               "--dev",
                               "/dev",
                               "--proc",
                               "/proc",
                               "--",
                               isolation->program,
                               "--version",
                               NULL};
    Process process;
    int listener = start_in_private_network(&process, (Launch){arguments, (const char *[]){NULL}},
                                            isolation->options->root != NULL, failure);
    if (listener < 0)
        return false;
    close(listener);
    siginfo_t end = {0};
    waitid(P_PID, (id_t)process.pid, &end, WEXITED | WNOWAIT);
    char *log = process_take_log(&process, sizeof failure->message / 2);
    process_kill(&process);
    bool ok = end.si_status == 0 || failed(failure, "%.*s", (int)strcspn(log, "\n"), log);
    free(log);
    return ok;
}

static bool check_root(const SandboxOptions *options, Failure *failure)
{
    if (options->no_isolation)
        return failed(failure, "--root needs the isolation that --no-isolation waives");
    DIR *entries = opendir(options->root);
    if (!entries)
        return failed(failure, "--root %s: %s", options->root, strerror(errno));
    closedir(entries);
    return true;
}

bool isolation_prepare(Isolation *isolation, const SandboxOptions *options,
                       const PrivateFolder *folder, Failure *failure)
{
    *isolation =
        (Isolation){options, folder,
                    options->root ? NULL : find_operators_program(options, options->command[0])};
    if (options->root && !check_root(options, failure))
        return false;
    if (!options->root && !isolation->program)
        return failed(failure, "%s: there is no such program, or it is not executable",
                      options->command[0]);
    if (options->pod && !certificates_make(&isolation->certificates, NULL, failure))
        return false;
    if (options->no_isolation)
        return true;

    isolation->private_paths = find_private_paths(options);
    free(isolation->program);
    isolation->program = find_program("bwrap", search_path());
    if (!isolation->program)
        failed(failure, "bwrap, of the package bubblewrap, is not in PATH; " SETUP_ADVICE);
    return (isolation->program && try_isolating(isolation, failure)) ||
           failed(failure,
                  "the operator cannot be isolated here (%s). With --no-isolation it runs anyway, "
                  "with your network and your right to change files",
                  failure->message);
}

void isolation_free(Isolation *isolation)
{
    free(isolation->program);
    json_decref(isolation->private_paths);
    certificates_free(&isolation->certificates);
}
