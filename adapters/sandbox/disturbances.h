/* Declares what can be done to an operator that it should get over. */
#ifndef ADAPTERS_SANDBOX_DISTURBANCES_H
#define ADAPTERS_SANDBOX_DISTURBANCES_H

#include "sandbox/sandbox.h"

/* It stays down until trial_start_operator(). */
void trial_kill_operator(Trial *trial);

#endif
