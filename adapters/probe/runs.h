/*
 * Installs a spec in a trial and edits it. Each step gives an installation: {"spec", "resource",
 * "objects", "state", "reason", "log", "refused", "looping", "rewritten"}, which nobody changes
 * afterwards. It is NULL once the probe must stop. To verify a spec file it also has "given", the
 * objects created beside the resource, and "managed", the derived ones with their managedFields.
 */
#ifndef ADAPTERS_PROBE_RUNS_H
#define ADAPTERS_PROBE_RUNS_H

#include "probe/state.h"

/* Start from {worker}. */
typedef struct {
    Worker *worker;
    bool needs_new_process;
    Trial *trial;
    json_t *last; /* The installation after the last step. */
} Run;

/* `route` holds each spec that the run will have, starting with this one. */
const json_t *run_install(Run *run, const json_t *route);
const json_t *run_edit(Run *run, const json_t *spec);
/* Wakes the operator once more, and waits with this patience. */
const json_t *run_wait(Run *run, double patience);
void run_end(Run *run);

/*
 * Keeps the first installation of each spec, and verifies any spec file with it. With NULL, no
 * thread waits for one any longer.
 */
void keep_fresh(Probe *probe, const json_t *spec, const json_t *installation);
/* The same as run_install(), and it keeps the result as the fresh installation of its spec. */
const json_t *run_install_fresh(Run *run, const json_t *route);
/* The fresh installation of a spec. It is made only once, and lives as long as the probe. */
const json_t *fresh_installation(Worker *worker, const json_t *spec);

/* The states beside "quiet" are "crashed", "looping", "timed out", and "invalid" for a spec that
 * the server refuses. */
bool is_in_state(const json_t *installation, const char *state);

#endif
