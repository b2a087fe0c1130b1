/* A private folder that is removed however the program ends, and the signals that would end it. */
#ifndef ADAPTERS_SANDBOX_CLEANUP_H
#define ADAPTERS_SANDBOX_CLEANUP_H

#include "support/support.h"

#include <stdatomic.h>
#include <sys/types.h>

typedef struct {
    char *path;
    pid_t remover; /* Waits for `lifeline` to close, which even SIGKILL brings about. */
    int lifeline;
} PrivateFolder;

bool private_folder_make(PrivateFolder *folder, Failure *failure);
/* Accepts one that is all zeros. */
void private_folder_remove(PrivateFolder *folder);
/* Writes a file that only this user can read, and gives its path. NULL on failure. */
char *private_folder_write(const PrivateFolder *folder, const char *name, const char *text,
                           Failure *failure);

/* From now on, a signal that asks the program to end only sets the stop flag. */
void defer_signals(void);
/* Puts the earlier handlers back, and raises the signal that came meanwhile, if any. */
void deliver_signals(void);

#endif
