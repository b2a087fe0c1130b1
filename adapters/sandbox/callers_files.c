/* Chooses which of the user's files an operator sees when it does not run in an image. */
#include "sandbox/callers_files.h"

#include "base/json.h"
#include "cluster/kubeconfig.h"
#include "sandbox/process.h"

#include <glob.h>
#include <libgen.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

/* The rest of /etc is left out, as a node keeps its cluster's credentials there. */
static const char SYSTEM_FILES[] =
    "/{usr,bin,sbin,lib,lib32,lib64,libx32,opt,sys,nix/store,gnu/store,"
    "etc/{alternatives,ca-certificates,crypto-policies,fonts,group,hosts,java*,ld.so.*,ld-musl*,"
    "localtime,mime.types,nsswitch.conf,os-release,passwd,perl,pki/ca-trust,pki/java,pki/tls/certs,"
    "protocols,python*,services,ssl/certs,ssl/openssl.cnf,timezone}}";

/* ---- What is private ---- */

static void add_private(json_t *paths, const char *path, bool holds_credentials)
{
    char *resolved = path && *path ? realpath(path, NULL) : NULL;
    if (resolved && !same_text(resolved, "/") && !is_within(resolved, "/dev"))
        json_object_set_new_nocheck(paths, resolved, json_boolean(holds_credentials));
    free(resolved);
}

/* A pipe is not read, since that would take its text away from the client. */
static void add_kubeconfig(json_t *paths, const char *path)
{
    struct stat facts;
    if (!path || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return;
    add_private(paths, path, true);
    json_t *config = kubeconfig_load(path, &(Failure){""}), *user;
    const char *name;
    json_object_foreach (dig(config, "users"), name, user) {
        add_private(paths, text_at(user, "client-key"), true);
        add_private(paths, text_at(user, "client-certificate"), true);
        add_private(paths, text_at(user, "tokenFile"), true);
    }
    json_decref(config);
}

static void add_home(json_t *paths, const char *home)
{
    if (!home)
        return;
    char *folder = xprintf("%s/.kube", home);
    add_private(paths, home, false);
    add_private(paths, folder, true);
    free(folder);
}

json_t *find_private_paths(const SandboxOptions *options)
{
    json_t *paths = json_object();
    const struct passwd *account = getpwuid(geteuid());
    const char *home = getenv("HOME"), *listed = getenv("KUBECONFIG");
    add_home(paths, account ? account->pw_dir : NULL);
    add_home(paths, home);
    add_kubeconfig(paths, options->kubeconfig);
    char *list = xprintf("%s:%s/.kube/config", listed ? listed : "", home ? home : "");
    for (char *rest = list; rest;)
        add_kubeconfig(paths, strsep(&rest, ":"));
    free(list);
    return paths;
}

/* ---- What is shown ---- */

typedef struct {
    View *view;
    const SandboxOptions *options;
    char *here;
} FileSelection;

static char *absolute(const FileSelection *selection, const char *path)
{
    return *path == '/' ? xstrdup(path) : xprintf("%s/%s", selection->here, path);
}

/* These hold other programs' sockets, tokens and variables. */
static bool is_volatile(const char *path)
{
    return is_within(path, "/proc") || is_within(path, "/dev") || is_within(path, "/run") ||
           is_within(path, "/var/run") || same_text(path, "/var");
}

static void show(const FileSelection *selection, const char *path)
{
    char *resolved = realpath(path, NULL), *whole = absolute(selection, path);
    if (resolved && !is_volatile(resolved) && !is_volatile(whole))
        view_show(selection->view, whole);
    free(whole);
    free(resolved);
}

static void show_matches(const FileSelection *selection, const char *pattern)
{
    glob_t found = {0};
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            show(selection, found.gl_pathv[i]);
    globfree(&found);
}

char *find_operators_program(const SandboxOptions *options, const char *name)
{
    const char *folders = search_path();
    for (const char *const *given = options->environment; given && *given; given++)
        if (starts_with(*given, "PATH="))
            folders = *given + strlen("PATH=");
    return find_program(name, folders);
}

/*
 * A Python or a JVM in PREFIX/bin needs the libraries beside that folder. The shims of pyenv and
 * its like need all the versions that are installed beside theirs.
 */
static void show_installation(const FileSelection *selection, const char *program)
{
    static const char *const parts[] = {"lib", "lib64", "conf", "pyvenv.cfg"};
    char *copy = xstrdup(program), *folder = dirname(copy);
    const char *slash = strrchr(folder, '/'), *name = slash ? slash + 1 : folder;
    bool is_shim = same_text(name, "shims"), is_installed = same_text(name, "bin");
    const char *prefix = dirname(folder);
    if (is_shim)
        show(selection, prefix);
    char *marker = xprintf("%s/lib", prefix);
    is_installed = is_installed && access(marker, F_OK) == 0;
    for (size_t i = 0; is_installed && i < COUNT_OF(parts); i++) {
        char *path = xprintf("%s/%s", prefix, parts[i]);
        show(selection, path);
        free(path);
    }
    free(marker);
    free(copy);
}

/* The program that a script's first line names, or NULL. */
static char *interpreter_of(const FileSelection *selection, const char *script)
{
    char line[256] = "", first[256] = "", second[256] = "";
    FILE *file = fopen(script, "re");
    bool is_script =
        file && fgets(line, sizeof line, file) && sscanf(line, "#!%255s %255s", first, second) >= 1;
    if (file)
        fclose(file);
    return is_script ? find_operators_program(selection->options,
                                              same_text(first, "/usr/bin/env") ? second : first)
                     : NULL;
}

static void show_program(const FileSelection *selection, const char *program)
{
    char *resolved = program ? realpath(program, NULL) : NULL;
    if (!resolved)
        return;
    show(selection, program);
    show_installation(selection, program);
    show_installation(selection, resolved);
    free(resolved);
}

/* An interpreter loads the modules that lie beside a script. */
static void show_modules_beside(const FileSelection *selection, const char *path)
{
    static const char *const endings[] = {".py", ".js", ".mjs", ".rb", ".pl", ".sh", ".jar"};
    char *resolved = realpath(path, NULL);
    const char *ending = resolved ? strrchr(resolved, '.') : NULL;
    bool is_script = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        is_script |= same_text(ending, endings[i]);
    if (is_script)
        show(selection, dirname(resolved));
    free(resolved);
}

/* A text may name files as a path, as --flag=PATH, in a list like PATH, or in a shell command. */
static void show_named_files(const FileSelection *selection, const char *text)
{
    show(selection, text);
    show_modules_beside(selection, text);
    while (*text) {
        size_t length = strcspn(text, "=:,; '\"\n");
        char *word = xstrndup(text, length);
        show(selection, word);
        show_modules_beside(selection, word);
        free(word);
        text += length + (text[length] != '\0');
    }
}

static void show_command(const FileSelection *selection)
{
    const SandboxOptions *options = selection->options;
    char *program = find_operators_program(options, options->command[0]);
    char *interpreter = program ? interpreter_of(selection, program) : NULL;
    show_program(selection, program);
    show_program(selection, interpreter);
    free(interpreter);
    free(program);
    for (const char *const *word = options->command; *word; word++)
        show_named_files(selection, *word);
    for (size_t i = options->copied_variables; options->environment && options->environment[i]; i++)
        show_named_files(selection,
                         options->environment[i] + strcspn(options->environment[i], "="));
}

void show_callers_files(View *view, const SandboxOptions *options)
{
    char *here = getcwd(NULL, 0);
    FileSelection selection = {view, options, here ? here : xstrdup("/")};
    show_matches(&selection, SYSTEM_FILES);
    show(&selection, selection.here);
    view_start_in(view, selection.here);
    show_command(&selection);
    free(selection.here);
}

static void cover(View *view, const char *root, const char *path, bool holds_credentials)
{
    if (is_within(path, root) && !same_text(path, root))
        (holds_credentials ? view_seal
                           : view_hide)(view, path + (same_text(root, "/") ? 0 : strlen(root)));
}

void cover_private_files(View *view, const SandboxOptions *options, const json_t *private_paths,
                         const char *sandbox_folder)
{
    char *resolved = options->root ? realpath(options->root, NULL) : NULL;
    const char *root = resolved ? resolved : "/", *path;
    const json_t *holds_credentials;
    json_object_foreach ((json_t *)private_paths, path, holds_credentials)
        cover(view, root, path, json_is_true(holds_credentials));
    /* It holds the servers' keys. */
    cover(view, root, sandbox_folder, true);
    free(resolved);
}
