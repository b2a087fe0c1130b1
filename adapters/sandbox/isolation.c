/* Starts an operator so that it reaches nothing but one listening socket, and writes no file. */
#include "sandbox/internal.h"

#include "sandbox/callers_files.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRIVATE_HOME "/run/sandbox/home"
#define PRIVATE_KUBECONFIG "/run/sandbox/kubeconfig"
#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static StringList operator_variables(const SandboxOptions *options, const char *namespace,
                                     const char *home, const char *kubeconfig)
{
    StringList variables = {0};
    strings_add_owned(&variables, xprintf("PATH=%s", options->root ? IMAGE_PATH : search_path()));
    strings_add_owned(&variables, xprintf("HOME=%s", home));
    for (const char *const *given = options->environment; given && *given; given++)
        strings_set_variable(&variables, xstrdup(*given));
    strings_set_variable(&variables, xprintf("KUBECONFIG=%s", kubeconfig));
    strings_set_variable(&variables, xprintf("WATCH_NAMESPACE=%s", namespace));
    return variables;
}

static StringList bubblewrap_arguments(const Isolation *isolation, View *view)
{
    StringList arguments = {0};
    STRINGS_ADD(&arguments, isolation->program, "--unshare-user", "--unshare-pid", "--unshare-ipc",
                "--die-with-parent", "--cap-drop", "ALL");
    view_add_folder(view, PRIVATE_HOME);
    if (!isolation->options->root)
        show_callers_files(view, isolation->options, isolation->private_paths,
                           isolation->folder->path);
    view_write_arguments(view, &arguments);
    return arguments;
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

static bool start_isolated(const Isolation *isolation, const char *namespace,
                           IsolatedOperator *started, Failure *failure)
{
    const SandboxOptions *options = isolation->options;
    char *kubeconfig = write_kubeconfig(isolation, namespace, PRIVATE_PORT, "", failure);
    if (!kubeconfig)
        return false;
    StringList variables = operator_variables(options, namespace, PRIVATE_HOME, PRIVATE_KUBECONFIG);
    View *view = view_new(options->root);
    view_add_file(view, PRIVATE_KUBECONFIG, kubeconfig);
    StringList arguments = bubblewrap_arguments(isolation, view);
    view_free(view);
    STRINGS_ADD(&arguments, "--remount-ro", "/", "--");
    strings_add_all(&arguments, options->command);
    started->listener = start_in_private_network(
        &started->process, launch_of(&arguments, &variables), options->root != NULL, failure);
    started->url_prefix = xstrdup("");
    strings_free(&arguments);
    strings_free(&variables);
    free(kubeconfig);
    return started->listener >= 0;
}

/* Every user of the machine can reach this port, so a secret in the URL stands in for a token. */
static bool start_unisolated(const Isolation *isolation, const char *namespace,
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
    char *kubeconfig = write_kubeconfig(isolation, namespace, port, started->url_prefix, failure);
    bool ok = kubeconfig != NULL;
    if (ok) {
        StringList variables = operator_variables(isolation->options, namespace, home, kubeconfig);
        StringList arguments = {0};
        STRINGS_ADD(&arguments, isolation->program);
        strings_add_all(&arguments, isolation->options->command + 1);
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

bool isolation_start(const Isolation *isolation, const char *namespace, IsolatedOperator *started,
                     Failure *failure)
{
    *started = (IsolatedOperator){.listener = -1};
    if (isolation->options->no_isolation ? start_unisolated(isolation, namespace, started, failure)
                                         : start_isolated(isolation, namespace, started, failure))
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
    if (options->no_isolation)
        return true;

    isolation->private_paths = find_private_paths(options);
    free(isolation->program);
    isolation->program = find_program("bwrap", search_path());
    if (!isolation->program)
        failed(failure, "bwrap is not in PATH; install the package bubblewrap");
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
}
