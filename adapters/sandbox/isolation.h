/* Starts an operator so that it reaches nothing but one listening socket, and writes no file. */
#ifndef ADAPTERS_SANDBOX_ISOLATION_H
#define ADAPTERS_SANDBOX_ISOLATION_H

#include "sandbox/cleanup.h"
#include "sandbox/process.h"
#include "sandbox/sandbox.h"

typedef struct {
    const SandboxOptions *options;
    const PrivateFolder *folder;
    char *program; /* Bubblewrap, or without isolation the operator itself. */
} Isolation;

typedef struct {
    Process process;
    int listener;     /* Where its kubeconfig sends it. */
    char *url_prefix; /* What the path of each of its requests starts with. */
} IsolatedOperator;

/* Checks that the command exists, and that this machine allows the isolation. */
bool isolation_prepare(Isolation *isolation, const SandboxOptions *options,
                       const PrivateFolder *folder, Failure *failure);
void isolation_free(Isolation *isolation);
/* The caller owns all three parts of the result. */
bool isolation_start(const Isolation *isolation, const char *namespace, IsolatedOperator *started,
                     Failure *failure);

#endif
