/* A private folder that is removed however the program ends, and the signals that would end it. */
#include "sandbox/internal.h"

#include "sandbox/process.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- The folder ---- */

/* If the program was killed, its servers may write for a moment longer: hence the second try. */
static const char REMOVER[] = "read -r _; rm -rf -- \"$1\" || { sleep 1; rm -rf -- \"$1\"; }";

static bool start_remover(PrivateFolder *folder, Failure *failure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return failed(failure, "cannot make a pipe: %s", strerror(errno));
    char *path = xprintf("PATH=%s:/usr/bin:/bin", search_path());
    Process remover;
    bool ok = process_start(
        &remover,
        &(Launch){.arguments = (const char *[]){"/bin/sh", "-c", REMOVER, "sh", folder->path, NULL},
                  .environment = (const char *[]){path, NULL},
                  .input = ends[0],
                  .outlives_us = true},
        failure);
    free(path);
    close(ends[0]);
    if (!ok) {
        close(ends[1]);
        return false;
    }
    close(remover.log);
    folder->remover = remover.pid;
    folder->lifeline = ends[1];
    return true;
}

bool private_folder_make(PrivateFolder *folder, Failure *failure)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *pattern = xprintf("%s/specdrift-sandbox-XXXXXX", parent);
    *folder = (PrivateFolder){.path = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL};
    free(pattern);
    if (!folder->path)
        return failed(failure, "cannot make a folder in %s: %s", parent, strerror(errno));
    if (start_remover(folder, failure))
        return true;
    rmdir(folder->path);
    return false;
}

void private_folder_remove(PrivateFolder *folder)
{
    if (folder->remover) {
        close(folder->lifeline);
        waitpid(folder->remover, NULL, 0);
    }
    free(folder->path);
    *folder = (PrivateFolder){0};
}

char *private_folder_write(const PrivateFolder *folder, const char *name, const char *text,
                           Failure *failure)
{
    char *path = xprintf("%s/%s", folder->path, name);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = file >= 0 && dprintf(file, "%s", text) >= 0;
    if (!ok)
        failed(failure, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    if (ok)
        return path;
    free(path);
    return NULL;
}

/* ---- Signals ---- */

static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

/* A signal handler can reach nothing but globals. */
static struct sigaction earlier_actions[COUNT_OF(ENDING_SIGNALS)];
static atomic_int deferred_signal;
static atomic_bool stop;

const atomic_bool *sandbox_stop_flag(void)
{
    return &stop;
}

static void note_signal(int number)
{
    deferred_signal = number;
    stop = true;
}

void defer_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++) {
        sigaction(ENDING_SIGNALS[i], NULL, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(ENDING_SIGNALS[i], &action, NULL);
    }
}

void deliver_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        sigaction(ENDING_SIGNALS[i], &earlier_actions[i], NULL);
    stop = false;
    int number = atomic_exchange(&deferred_signal, 0);
    if (number)
        raise(number);
}
