/* Does to an operator what it should get over. */
#include "sandbox/disturbances.h"

#include "sandbox/internal.h"

void trial_kill_operator(Trial *trial)
{
    process_kill(&trial->process);
}
