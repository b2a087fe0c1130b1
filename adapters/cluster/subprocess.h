/* Runs a program without a shell, and captures its standard output. */
#ifndef ADAPTERS_SUBPROCESS_H
#define ADAPTERS_SUBPROCESS_H

#include "cluster/deadline.h"
#include "support/support.h"

typedef struct {
    char **arguments; /* Both end with NULL. The first argument is found on PATH. */
    char **environment;
    bool keeps_stdin; /* Whether it inherits our stdin. It always inherits our stderr. */
    Deadline deadline;
    size_t most_output_mib; /* 0 for the usual limit. */
} Subprocess;

typedef enum { SUBPROCESS_SUCCEEDED, SUBPROCESS_NOT_FOUND, SUBPROCESS_FAILED } SubprocessEnd;

/* A program that passes its deadline, or prints too much, is killed. */
SubprocessEnd subprocess_run(const Subprocess *subprocess, Buffer *output, Failure *failure);

#endif
