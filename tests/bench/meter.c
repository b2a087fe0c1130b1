/*
 * meter FILE COMMAND...
 *
 * Runs a command, and writes to FILE its wall seconds, CPU seconds and peak resident KiB. A child's
 * peak starts at its parent's size, so the parent has to be something as small as this.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_TROUBLE = 125, EXIT_SIGNALLED = 128 };

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_in(struct timeval span)
{
    return (double)span.tv_sec + (double)span.tv_usec / 1e6;
}

static pid_t start(char **command)
{
    pid_t child = fork();
    if (child == 0)
        execvp(command[0], command);
    if (child <= 0)
        err(EXIT_TROUBLE, "cannot run %s", command[0]);
    return child;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_TROUBLE, "usage: meter FILE COMMAND...");
    int status;
    struct rusage usage;
    double started = seconds_now();
    if (wait4(start(argv + 2), &status, 0, &usage) < 0)
        err(EXIT_TROUBLE, "cannot wait for %s", argv[2]);
    double wall = seconds_now() - started;
    double cpu = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);

    FILE *out = fopen(argv[1], "w");
    if (!out || fprintf(out, "%f %f %ld\n", wall, cpu, usage.ru_maxrss) < 0 || fclose(out) != 0)
        err(EXIT_TROUBLE, "cannot write %s", argv[1]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
}
