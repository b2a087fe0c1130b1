/* Child processes that run beside the program and die with it. */
#ifndef ADAPTERS_SANDBOX_PROCESS_H
#define ADAPTERS_SANDBOX_PROCESS_H

#include "support/support.h"

#include <sys/types.h>

typedef struct {
    const char *const *arguments; /* Both end with NULL. The first argument is a path. */
    const char *const *environment;
    const char *folder; /* NULL: the current one. */
    int input;          /* 0: none. */
    bool outlives_us;   /* Otherwise it is killed when the thread that started it ends. */
    /* Runs in the child, so it may only make system calls. On failure it exits. May be NULL. */
    void (*prepare)(const void *context);
    const void *context;
} Launch;

/* One that is all zeros does not run. */
typedef struct {
    pid_t pid;
    int log; /* Its standard output and error: a file in memory. */
} Process;

/* What a process and all its descendants are doing. */
typedef struct {
    pid_t pids[8]; /* The first of them. */
    size_t count;
    bool is_busy; /* A thread runs, or waits for a processor or a disk. */
    double cpu_seconds;
    size_t threads;
} ProcessLoad;

/* The caller's PATH, or a usual one. */
const char *search_path(void);
/* The path of a program in a list of folders like PATH, or NULL. */
char *find_program(const char *name, const char *folders);

bool process_start(Process *process, const Launch *launch, Failure *failure);
/* Kills it with its descendants, and waits until it is gone. */
void process_kill(Process *process);
/* NULL while it runs; then words such as "it exited with status 2", which the caller frees. */
char *process_ending(const Process *process);
ProcessLoad process_load(const Process *process);
/* Whether any of them has run since. This costs far less than process_load(). */
bool process_has_run_since(const ProcessLoad *load);
/* The last whole lines that it printed, up to `limit` bytes. The log then starts afresh. */
char *process_take_log(const Process *process, size_t limit);

#endif
