/* Sleeps in short steps, so that a request to stop is noticed soon. */
#include "cluster/deadline.h"

#include "support/support.h"

#include <poll.h>

bool pause_unless(const atomic_bool *stop, double seconds)
{
    double end = seconds_now() + seconds;
    while (!is_stopped(stop)) {
        double milliseconds = (end - seconds_now()) * 1000;
        if (milliseconds <= 0)
            return true;
        poll(NULL, 0, milliseconds < STOP_CHECK_MS ? (int)milliseconds + 1 : STOP_CHECK_MS);
    }
    return false;
}
