/* Loads the files of an edit, and builds Kustomizations with the user's own program. */
#include "plan/internal.h"

#include "cluster/subprocess.h"
#include "inventory/files.h"
#include "manifest/manifest.h"

#include <dirent.h>
#include <unistd.h>

enum { BUILD_SECONDS = 300, MOST_BUILT_MIB = 256 };

static const char *const kustomization_names[] = {"kustomization.yaml", "kustomization.yml",
                                                  "Kustomization"};

typedef struct {
    Store *store;
    Results *results;
    const Stored *last;
} Loading;

static bool keep(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Loading *loading = context;
    loading->last = store_put(loading->store, object);
    return true;
}

static void add_error(const char *message, void *context)
{
    results_add_error(((const Loading *)context)->results, "%s", message);
}

const Stored *store_json(Store *store, const json_t *object)
{
    Loading loading = {store};
    raw_object_of(object, keep, &loading, &(Failure){0});
    return loading.last;
}

static bool has_kustomization(const char *folder)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(kustomization_names); i++) {
        char *path = xprintf("%s/%s", folder, kustomization_names[i]);
        found |= access(path, F_OK) == 0;
        free(path);
    }
    return found;
}

/* A folder at or below this path that has a Kustomization, or NULL. The caller frees it. */
static char *find_kustomization(const char *path)
{
    if (has_kustomization(path))
        return xstrdup(path);
    DIR *folder = opendir(path);
    if (!folder)
        return NULL;
    char *found = NULL;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        char *below = xprintf("%s/%s", path, entry->d_name);
        if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
            found = find_kustomization(below);
        free(below);
    }
    closedir(folder);
    return found;
}

static SubprocessEnd run_builder(const char *program, const char *verb, const char *folder,
                                 Buffer *output, Failure *failure)
{
    /* Both programs would take some relative paths for a flag, or for an address to fetch. */
    char *path = xprintf("%s%s", *folder == '/' ? "" : "./", folder);
    char *arguments[] = {(char *)program, (char *)verb, path, NULL};
    Subprocess builder = {arguments, environ, .deadline = {.seconds = BUILD_SECONDS},
                          .most_output_mib = MOST_BUILT_MIB};
    SubprocessEnd end = subprocess_run(&builder, output, failure);
    if (end == SUBPROCESS_FAILED)
        failed(failure, "`%s %s %s` failed: %s", program, verb, folder, failure->message);
    free(path);
    return end;
}

static bool build(const char *folder, Buffer *output, Failure *failure)
{
    if (!has_kustomization(folder))
        return failed(failure, "%s is no folder with a kustomization.yaml", folder);
    SubprocessEnd end = run_builder("kustomize", "build", folder, output, failure);
    if (end == SUBPROCESS_NOT_FOUND)
        end = run_builder("kubectl", "kustomize", folder, output, failure);
    if (end == SUBPROCESS_NOT_FOUND)
        return failed(failure, "building %s needs kustomize or kubectl in PATH", folder);
    return end == SUBPROCESS_SUCCEEDED;
}

static void add_built(Store *store, const char *folder, Results *results)
{
    Buffer output = {0};
    Failure failure;
    char *name = xprintf("the build of %s", folder);
    if (!build(folder, &output, &failure))
        results_add_error(results, "%s", failure.message);
    else
        manifest_read_bytes(
            name, output.length ? output.bytes : "", output.length,
            &(ManifestReader){keep, add_error, &(Loading){store, results}, .may_be_empty = true});
    free(name);
    buffer_free(&output);
}

/* Its patches look like resources, so reading such a folder as files gives a wrong plan. */
static bool is_plain(const char *path, const char *advice, Results *results)
{
    char *folder = find_kustomization(path);
    if (folder)
        results_add_error(results, "%s holds a Kustomization; give it with %s %s", folder, advice,
                          folder);
    bool is_found = folder != NULL;
    free(folder);
    return !is_found;
}

/* With nothing to say what was there before, an empty file is more likely a failed command. */
Store *load_edited_files(const EditFiles *files, Results *results)
{
    Words paths = files->files;
    Words plain = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (is_plain(paths.items[i], "-k", results))
            *APPEND(plain.items, plain.count) = paths.items[i];
    Store *store = load_files(plain, files->base.count > 0, results);
    if (files->kustomization)
        add_built(store, files->kustomization, results);
    free((void *)plain.items);
    return store;
}

Store *load_base_files(Words paths, Results *results)
{
    Words plain = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (!has_kustomization(paths.items[i]) && is_plain(paths.items[i], "--base", results))
            *APPEND(plain.items, plain.count) = paths.items[i];
    Store *store = load_files(plain, true, results);
    for (size_t i = 0; i < paths.count; i++)
        if (has_kustomization(paths.items[i]))
            add_built(store, paths.items[i], results);
    free((void *)plain.items);
    return store;
}
