/* Writes output to standard output, or replaces a file with it atomically. */
#include "report/output.h"

#include "support/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

bool flush_stdout(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    complain("cannot write to standard output: %s", strerror(errno ? errno : EIO));
    clearerr(stdout);
    return false;
}

/* Returns 0 or an errno value, and closes the descriptor. */
static int write_to(int descriptor, bool syncs, Writer write, const void *context)
{
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out)
        return errno;
    write(out, context);
    bool ok = fflush(out) == 0 && !ferror(out) && (!syncs || fsync(descriptor) == 0);
    int cause = ok ? 0 : errno ? errno : EIO;
    return fclose(out) != 0 && !cause ? errno : cause;
}

static mode_t mode_for(const char *path, bool is_private)
{
    struct stat existing;
    mode_t mask = umask(0);
    umask(mask);
    if (is_private)
        return 0600;
    return stat(path, &existing) == 0 ? existing.st_mode & 0777 : 0666 & ~mask;
}

/*
 * Signals are blocked until the temporary file is renamed or removed, so that none can leave it
 * behind.
 */
static int replace_file(const char *path, bool is_private, Writer write, const void *context)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    char *temporary = xprintf("%s.XXXXXX", path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor >= 0)
        fchmod(descriptor, mode_for(path, is_private));
    int cause = write_to(descriptor, true, write, context);
    if (!cause && rename(temporary, path) != 0)
        cause = errno;
    if (cause && descriptor >= 0)
        unlink(temporary);
    free(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

bool write_output(const char *path, bool is_private, Writer write, const void *context)
{
    if (!path || same_text(path, "-") || same_text(path, "/dev/stdout")) {
        write(stdout, context);
        return flush_stdout();
    }
    struct stat existing;
    char *target = realpath(path, NULL); /* Replace a symbolic link's target, not the link. */
    int cause = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)
                    ? write_to(open(path, O_WRONLY | O_CLOEXEC), false, write, context)
                    : replace_file(target ? target : path, is_private, write, context);
    if (cause)
        complain("cannot write %s: %s", path, strerror(cause));
    free(target);
    return !cause;
}
