/* The two reasons to stop waiting: time is up, or the program is asked to stop. */
#ifndef ADAPTERS_DEADLINE_H
#define ADAPTERS_DEADLINE_H

#include <stdatomic.h>
#include <stdbool.h>

/* Every wait checks the stop flag at least this often. */
enum { STOP_CHECK_MS = 50 };

typedef struct {
    double seconds;
    const atomic_bool *stop; /* May be NULL. */
} Deadline;

static inline bool is_stopped(const atomic_bool *stop)
{
    return stop && atomic_load(stop);
}

/* Sleep, unless `stop` comes true: then return false. `stop` may be NULL. */
bool pause_unless(const atomic_bool *stop, double seconds);

#endif
