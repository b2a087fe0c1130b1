/* Declares what can be done to an operator that it should get over. */
#ifndef ADAPTERS_SANDBOX_DISTURBANCES_H
#define ADAPTERS_SANDBOX_DISTURBANCES_H

#include "sandbox/sandbox.h"

/* It stays down until trial_start_operator(). */
void trial_kill_operator(Trial *trial);

typedef enum {
    INTERRUPTION_KILL, /* The operator is killed after the write, and trial_wait() restarts it. */
    INTERRUPTION_FAILURE, /* The write fails once, with an internal error of the server. */
} Interruption;

/* `writes` are some of those in the outcome of an earlier trial that took the same step. */
void trial_interrupt_writes(Trial *trial, Interruption interruption, const json_t *writes);
/* How many writes have been interrupted so far. */
size_t trial_interruptions(Trial *trial);

/* Deletes a derived object, as a user would. False if there is none of that kind and name. */
bool trial_delete(Trial *trial, const char *kind, const char *name);

/* From now on, no node meets a nodeSelector or node affinity that no workload has now. */
void trial_limit_nodes(Trial *trial);
/* A new array with the "kind" and "name" of each workload that sticks, and its pending "pod". */
json_t *trial_stuck_rollouts(Trial *trial);

#endif
