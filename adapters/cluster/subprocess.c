/* Spawns a child process and collects its output, within limits on time and size. */
#include "cluster/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_OUTPUT_MIB = 1, EXIT_CHECK_MS = 2 };

/* A child would otherwise inherit our ignoring SIGPIPE, and any signals that we block. */
static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

/* Gives 0 or an errno. */
static int start_child(const Subprocess *subprocess, int output, pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    reset_signals(&attributes);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!subprocess->keeps_stdin)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    int error = posix_spawnp(child, subprocess->arguments[0], &actions, &attributes,
                             subprocess->arguments, subprocess->environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Wait a moment for output, and tell whether any came. */
static bool read_some(struct pollfd *source, int milliseconds, Buffer *output)
{
    if (poll(source, 1, milliseconds) <= 0)
        return false;
    char piece[4096];
    ssize_t length = read(source->fd, piece, sizeof piece);
    if (length > 0)
        buffer_add(output, piece, (size_t)length);
    else if (length == 0 || errno != EINTR)
        source->fd = -1; /* poll() now only sleeps. */
    return length > 0;
}

/*
 * Wait until the child exits, rather than until the pipe closes, because a daemon that the child
 * started may keep the pipe open.
 */
static bool await_exit(pid_t child, int source_fd, const Subprocess *subprocess, Buffer *output,
                       int *status, Failure *failure)
{
    const Deadline *deadline = &subprocess->deadline;
    size_t most_mib = subprocess->most_output_mib ? subprocess->most_output_mib : USUAL_OUTPUT_MIB;
    struct pollfd source = {.fd = source_fd, .events = POLLIN};
    double end = seconds_now() + deadline->seconds;
    pid_t exited = 0;
    while (output->length <= most_mib << 20 && seconds_now() < end && !is_stopped(deadline->stop)) {
        if (!exited)
            exited = waitpid(child, status, WNOHANG);
        int patience = source.fd < 0 ? EXIT_CHECK_MS : STOP_CHECK_MS;
        if (!read_some(&source, exited ? 0 : patience, output) && exited)
            return true;
    }
    if (!exited) {
        kill(child, SIGKILL);
        waitpid(child, status, 0);
    }
    if (is_stopped(deadline->stop))
        return failed(failure, "interrupted");
    if (output->length > most_mib << 20)
        return failed(failure, "it printed more than the limit of %zu MiB", most_mib);
    return failed(failure, "it did not finish within %g s", deadline->seconds);
}

static bool check_status(int status, Failure *failure)
{
    if (WIFSIGNALED(status))
        return failed(failure, "it was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           failed(failure, "it exited with status %d", WEXITSTATUS(status));
}

SubprocessEnd subprocess_run(const Subprocess *subprocess, Buffer *output, Failure *failure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        failed(failure, "%s", strerror(errno));
        return SUBPROCESS_FAILED;
    }
    pid_t child = 0;
    int status = 0;
    int error = start_child(subprocess, ends[1], &child);
    close(ends[1]);
    bool ok = error ? failed(failure, "%s", strerror(error))
                    : await_exit(child, ends[0], subprocess, output, &status, failure);
    close(ends[0]);
    if (ok && check_status(status, failure))
        return SUBPROCESS_SUCCEEDED;
    return error == ENOENT ? SUBPROCESS_NOT_FOUND : SUBPROCESS_FAILED;
}
