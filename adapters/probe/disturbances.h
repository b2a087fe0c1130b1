/*
 * Declares the disturbances of a probe: what is done to an operator besides an edit, after which
 * the installation must still end equal to a fresh one.
 *
 * A disturbance is {"type", "fields", "steps", "targets"}. Its `steps` are one spec to install, or
 * two for an update, of which `fields` names the fields. The types and their targets are:
 *
 *     killed, failed   writes of the last step, as in a TrialOutcome
 *     deleted          objects, as {"kind", "name"}, that are deleted in turn after the last step
 *     unschedulable    none. The update leaves the pods without a node, and is taken back
 */
#ifndef ADAPTERS_PROBE_DISTURBANCES_H
#define ADAPTERS_PROBE_DISTURBANCES_H

#include "probe/internal.h"

struct Disturbances {
    json_t *of_sample; /* The array of those that disturb the sample's installation. */
    /* The probe's lock is over these. */
    json_t *updates; /* The plainest update, by the writes that it brings about. */
    json_t *due;     /* The disturbances of those updates that have been chosen. */
    json_t *faults;
    size_t updates_taken;
};

/* ---- disturbances.c ---- */

Disturbances *disturbances_new(void);
void disturbances_free(Disturbances *disturbances);

/* Gives the array of the sample's disturbances. It is empty if --only names a field. */
const json_t *plan_sample_disturbances(Probe *probe);
/* Notes an edit that went well, so that it may be disturbed later. */
void note_update(Probe *probe, const json_t *fields, const json_t *before, const json_t *after);
/*
 * Disturbs those of the field's updates whose writes no other field's have brought about. Threads
 * that call it at once share the work.
 */
void disturb_updates(Worker *worker, const FieldState *field);

/* Blames the fields for the verbs that the roles lack in `fresh` and not in `usual`. */
void note_lacked_verbs(Probe *probe, const json_t *fields, const json_t *usual,
                       const json_t *fresh);
/* Whether a claim was refused because the operator wrote it as it was before it was bound. */
bool drops_volume_name(const json_t *refusal);
/* Finds where the operator undoes what Kubernetes writes. Call it after the rounds. */
void note_fights_with_kubernetes(Probe *probe);
/* Adds the faults found here to the grouped ones, unless those already have them. */
void add_disturbed_faults(Probe *probe);

/* ---- disturbed_trials.c ---- */

/* Tries it, narrows what goes wrong down to single targets, and makes sure of that. */
void try_disturbance(Worker *worker, const json_t *disturbance);
/*
 * The symptoms of each type make one fault. With a NULL `circumstance`, the fault needs no
 * disturbance, and only the "fields" and "steps" count.
 */
void record_disturbed_faults(Probe *probe, const json_t *disturbance, const char *circumstance,
                             const json_t *symptoms, const json_t *fresh, const json_t *last);

#endif
