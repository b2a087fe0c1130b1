/* Makes sure of a suspected fault in a second run, before it is reported. */
#ifndef ADAPTERS_PROBE_CONFIRM_H
#define ADAPTERS_PROBE_CONFIRM_H

#include "probe/state.h"

typedef struct {
    const json_t *fields; /* The names of those that the last edit touched. */
    const json_t *route;  /* The specs that the installation has had, in order. */
    const json_t *edited;
    const json_t *symptoms;
} Suspicion;

/* Adds it to the probe's faults, or to what is undecided, or drops it. */
void confirm(Worker *worker, const Suspicion *suspicion);
/* Notes that the route's last edit could not be judged. `doubts` are {"kind", "name", "path",
 * "reason"}. */
void note_undecided(Probe *probe, const json_t *fields, const json_t *route, const json_t *doubts);
/* The places of the faults so far: of these fields, or with NULL of all. */
json_t *known_places(Probe *probe, const json_t *fields);

#endif
