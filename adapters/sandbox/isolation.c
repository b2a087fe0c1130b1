/* Starts an operator so that it reaches nothing but one listening socket, and writes no file. */
#include "sandbox/internal.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRIVATE_HOME "/run/sandbox/home"
#define PRIVATE_KUBECONFIG "/run/sandbox/kubeconfig"
#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* ---- Lists of arguments and variables ---- */

/* It owns its strings, and always ends with NULL. */
typedef struct {
    char **items;
    size_t count;
} StringList;

static void add_owned(StringList *list, char *text)
{
    list->items = xrealloc(list->items, list->count + 2, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

static void add_all(StringList *list, const char *const *texts)
{
    for (; texts && *texts; texts++)
        add_owned(list, xstrdup(*texts));
}

#define ADD(list, ...) add_all(list, (const char *[]){__VA_ARGS__, NULL})

static void list_free(StringList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

/* A variable replaces an earlier one of the same name. */
static void set_variable(StringList *variables, char *assignment)
{
    size_t name_length = strcspn(assignment, "=") + 1;
    for (size_t i = 0; i < variables->count; i++) {
        if (strncmp(variables->items[i], assignment, name_length) == 0) {
            free(variables->items[i]);
            variables->items[i] = assignment;
            return;
        }
    }
    add_owned(variables, assignment);
}

static StringList operator_variables(const SandboxOptions *options, const char *namespace,
                                     const char *home, const char *kubeconfig)
{
    StringList variables = {0};
    add_owned(&variables, xprintf("PATH=%s", options->root ? IMAGE_PATH : search_path()));
    add_owned(&variables, xprintf("HOME=%s", home));
    for (const char *const *given = options->environment; given && *given; given++)
        set_variable(&variables, xstrdup(*given));
    set_variable(&variables, xprintf("KUBECONFIG=%s", kubeconfig));
    set_variable(&variables, xprintf("WATCH_NAMESPACE=%s", namespace));
    return variables;
}

/* ---- The files that the operator sees ---- */

static bool is_replaced(const char *name)
{
    static const char *const names[] = {".", "..", "dev", "proc", "run", "tmp"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        if (equal(name, names[i]))
            return true;
    return false;
}

/* Each entry is mounted apart, since an image may lack the folders that we mount over. */
static void show_root(StringList *arguments, const char *root)
{
    DIR *entries = opendir(*root ? root : "/");
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (is_replaced(entry->d_name))
            continue;
        char *outside = xprintf("%s/%s", root, entry->d_name);
        const char *inside = outside + strlen(root);
        char target[PATH_MAX] = "";
        if (readlink(outside, target, sizeof target - 1) > 0)
            ADD(arguments, "--symlink", target, inside);
        else
            ADD(arguments, "--ro-bind-try", outside, inside);
        free(outside);
    }
    if (entries)
        closedir(entries);
}

/* /tmp is private, but the entry of the real one that holds this path stays readable. */
static void show_temporary_entry(StringList *arguments, const char *path)
{
    if (!path || !has_prefix(path, "/tmp/"))
        return;
    const char *name = path + strlen("/tmp/");
    char *entry = xprintf("/tmp/%.*s", (int)strcspn(name, "/"), name);
    bool is_wanted = *name && *name != '/' && !equal(entry, "/tmp/.") && !equal(entry, "/tmp/..");
    for (size_t i = 0; is_wanted && i < arguments->count; i++)
        is_wanted = !equal(arguments->items[i], entry);
    if (is_wanted)
        ADD(arguments, "--ro-bind-try", entry, entry);
    free(entry);
}

/* A text may name files as a path, as --flag=PATH, in a list like PATH, or in a shell command. */
static void show_named_files(StringList *arguments, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "=:, '\"");
        char *word = xstrndup(text, length);
        char *resolved = realpath(word, NULL);
        show_temporary_entry(arguments, word);
        show_temporary_entry(arguments, resolved);
        free(resolved);
        free(word);
        text += length + (text[length] != '\0');
    }
}

static void show_callers_files(StringList *arguments, const Isolation *isolation,
                               const StringList *variables)
{
    char *here = getcwd(NULL, 0);
    show_temporary_entry(arguments, here);
    for (const char *const *word = isolation->options->command; *word; word++) {
        show_temporary_entry(arguments, *word);
        show_named_files(arguments, *word);
    }
    for (size_t i = 0; i < variables->count; i++)
        show_named_files(arguments, variables->items[i]);
    free(here);

    /* The first holds the servers' keys, and the second may hold a pod's token. */
    ADD(arguments, "--tmpfs", isolation->folder->path);
    struct stat facts;
    if (lstat("/var/run", &facts) == 0 && S_ISDIR(facts.st_mode))
        ADD(arguments, "--tmpfs", "/var/run");
}

static StringList bubblewrap_arguments(const Isolation *isolation, const StringList *variables)
{
    const char *root = isolation->options->root;
    StringList arguments = {0};
    ADD(&arguments, isolation->program, "--unshare-user", "--unshare-pid", "--unshare-ipc",
        "--die-with-parent", "--cap-drop", "ALL");
    show_root(&arguments, root ? root : "");
    ADD(&arguments, "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/run",
        "--dir", PRIVATE_HOME);
    if (root)
        ADD(&arguments, "--chdir", "/");
    else
        show_callers_files(&arguments, isolation, variables);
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
    StringList arguments = bubblewrap_arguments(isolation, &variables);
    ADD(&arguments, "--ro-bind", kubeconfig, PRIVATE_KUBECONFIG, "--remount-ro", "/", "--");
    add_all(&arguments, options->command);
    started->listener = start_in_private_network(
        &started->process, launch_of(&arguments, &variables), options->root != NULL, failure);
    started->url_prefix = xstrdup("");
    list_free(&arguments);
    list_free(&variables);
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
        ADD(&arguments, isolation->program);
        add_all(&arguments, isolation->options->command + 1);
        Launch launch = launch_of(&arguments, &variables);
        ok = process_start(&started->process, &launch, failure);
        list_free(&arguments);
        list_free(&variables);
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

static char *find_operator(const SandboxOptions *options)
{
    const char *folders = search_path();
    for (const char *const *given = options->environment; given && *given; given++)
        if (has_prefix(*given, "PATH="))
            folders = *given + strlen("PATH=");
    return find_program(options->command[0], folders);
}

bool isolation_prepare(Isolation *isolation, const SandboxOptions *options,
                       const PrivateFolder *folder, Failure *failure)
{
    *isolation = (Isolation){options, folder, options->root ? NULL : find_operator(options)};
    if (options->root && !check_root(options, failure))
        return false;
    if (!options->root && !isolation->program)
        return failed(failure, "%s: there is no such program, or it is not executable",
                      options->command[0]);
    if (options->no_isolation)
        return true;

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
}
