/* Pulls an image with skopeo, unpacks it with umoci, and keeps it under its digest. */
#include "installed/internal.h"

#include "cluster/subprocess.h"
#include "support/setup.h"
#include "support/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PULL_SECONDS = 3600, DIGEST_DIGITS = 64 };

#define DIGEST_PREFIX "sha256:"

/* Gives what the program printed, or NULL. Its complaints go straight to standard error. */
static char *run(const char *const *arguments, Failure *failure)
{
    Buffer output = {0};
    SubprocessEnd end = subprocess_run(
        &(Subprocess){(char **)arguments, environ, .deadline = {PULL_SECONDS}}, &output, failure);
    if (end == SUBPROCESS_SUCCEEDED)
        return buffer_take(&output);
    buffer_free(&output);
    if (end == SUBPROCESS_NOT_FOUND)
        failed(failure, "%s is not in PATH; " SETUP_ADVICE, arguments[0]);
    else
        failed(failure, "%s failed: %s", arguments[0], failure->message);
    return NULL;
}

#define RUN(failure, ...) run((const char *[]){__VA_ARGS__, NULL}, failure)

/* It takes over the output. */
static bool succeeded(char *output)
{
    bool ok = output != NULL;
    free(output);
    return ok;
}

/* ---- Names ---- */

/* A colon before the last slash belongs to the registry's port. */
static int repository_length(const char *reference)
{
    size_t start = 0, end = strcspn(reference, "@");
    for (size_t i = 0; i < end; i++)
        start = reference[i] == '/' ? i : start;
    return (int)(start + strcspn(reference + start, ":@"));
}

static bool is_digest(const char *text)
{
    size_t prefix = strlen(DIGEST_PREFIX);
    return starts_with(text, DIGEST_PREFIX) && strlen(text) == prefix + DIGEST_DIGITS &&
           strspn(text + prefix, "0123456789abcdef") == DIGEST_DIGITS;
}

static char *digest_of(const char *reference, Failure *failure)
{
    const char *pinned = strchr(reference, '@');
    char *address = xprintf("docker://%s", reference);
    char *digest =
        pinned ? xstrdup(pinned + 1)
               : RUN(failure, "skopeo", "inspect", "--no-tags", "--format", "{{.Digest}}", address);
    free(address);
    if (!digest)
        return NULL;
    digest[strcspn(digest, "\n")] = '\0';
    if (is_digest(digest))
        return digest;
    failed(failure, "\"%s\" is not a SHA-256 digest", digest);
    free(digest);
    return NULL;
}

static char *make_cache(Failure *failure)
{
    char *path = cache_path("images/");
    if (!path) {
        failed(failure, "neither XDG_CACHE_HOME nor HOME says where to keep it");
        return NULL;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return path;
}

/* ---- Pulling ---- */

/* An image may hold folders that not even their owner can write to. */
static void remove_folder(const char *path)
{
    if (access(path, F_OK) != 0)
        return;
    free(RUN(&(Failure){""}, "chmod", "-R", "u+rwX", "--", path));
    free(RUN(&(Failure){""}, "rm", "-rf", "--", path));
}

static bool save_config(const char *layout, const char *folder, Failure *failure)
{
    char *text = RUN(failure, "skopeo", "inspect", "--config", layout);
    char *path = xprintf("%s/config.json", folder);
    FILE *file = text ? fopen(path, "we") : NULL;
    bool ok = file && fputs(text, file) >= 0;
    ok = file && fclose(file) == 0 && ok;
    if (text && !ok)
        failed(failure, "cannot write %s: %s", path, strerror(errno));
    free(path);
    free(text);
    return ok;
}

/* The folder gets its name only once it is whole. */
static bool download(const char *address, const char *folder, Failure *failure)
{
    char *partial = xprintf("%s.partial", folder), *layers = xprintf("%s/layers", partial);
    char *layout = xprintf("oci:%s:image", layers), *root = xprintf("%s/root", partial);
    remove_folder(partial);
    mkdir(partial, 0700);
    show_progress("Downloading the image");
    bool ok = succeeded(
        RUN(failure, "skopeo", "copy", "--quiet", "--remove-signatures", address, layout));
    show_progress("Unpacking the image");
    ok = ok && save_config(layout, partial, failure) &&
         succeeded(RUN(failure, "umoci", "--log=error", "raw", "unpack", "--rootless", "--image",
                       layout + strlen("oci:"), root));
    show_progress("%s", "");
    remove_folder(ok ? layers : partial);
    ok = ok && (rename(partial, folder) == 0 ||
                failed(failure, "cannot make %s: %s", folder, strerror(errno)));
    free(root);
    free(layout);
    free(layers);
    free(partial);
    return ok;
}

/* The lock makes a second run wait for the image that the first is pulling. */
static char *pull_once(const char *cache, const char *reference, const char *digest,
                       Failure *failure)
{
    char *folder = xprintf("%s%s", cache, digest + strlen(DIGEST_PREFIX));
    char *address = xprintf("docker://%.*s@%s", repository_length(reference), reference, digest);
    int lock = open(cache, O_RDONLY | O_CLOEXEC);
    bool ok = (lock >= 0 && flock(lock, LOCK_EX) == 0) ||
              failed(failure, "cannot use %s: %s", cache, strerror(errno));
    if (ok && access(folder, F_OK) != 0) {
        complain("pulling %s", reference);
        ok = download(address, folder, failure);
    }
    if (lock >= 0)
        close(lock);
    free(address);
    if (ok)
        return folder;
    free(folder);
    return NULL;
}

static char *open_image(const char *folder, json_t **config, Failure *failure)
{
    char *path = xprintf("%s/config.json", folder);
    json_error_t error;
    json_t *whole = json_load_file(path, 0, &error);
    *config = json_incref(dig(whole, "config"));
    char *root = whole ? xprintf("%s/root", folder) : NULL;
    if (!whole)
        failed(failure, "%s: %s", path, error.text);
    json_decref(whole);
    free(path);
    return root;
}

char *image_pull(const char *reference, json_t **config, Failure *failure)
{
    char *digest = digest_of(reference, failure);
    char *cache = digest ? make_cache(failure) : NULL;
    char *folder = cache ? pull_once(cache, reference, digest, failure) : NULL;
    char *root = folder ? open_image(folder, config, failure) : NULL;
    if (!root)
        failed(failure,
               "cannot pull the image \"%s\": %s. --root DIR or -- COMMAND can stand in for it",
               reference, failure->message);
    free(folder);
    free(cache);
    free(digest);
    return root;
}
