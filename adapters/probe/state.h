/* What the threads of one probe share. */
#ifndef ADAPTERS_PROBE_STATE_H
#define ADAPTERS_PROBE_STATE_H

#include "probe/probe.h"

#include <pthread.h>

/* The rounds in which a field is tried, so that a short budget still touches every field. */
typedef enum { ROUND_ADDING, ROUND_IN_CONTEXTS, ROUND_COMBINING, ROUND_CHANGING } Round;

/* Only one thread works on a field at a time. */
typedef struct {
    const char *name;
    const json_t *plan; /* Its entry from specdrift_probe_fields(). */
    Round next_round;
    bool is_tried;
    bool is_inert;      /* Some value was accepted, and changed nothing. */
    const json_t *base; /* The last spec in which it changed something, or NULL. */
    json_t *invalid;    /* The first value that failed even in a fresh installation. */
    /* Set in the first round, if it changed objects and removed none. Later rounds only read them.
     */
    const json_t *plain_value;
    json_t *plain_places;
} Field;

typedef struct Verification Verification;

typedef struct {
    const ProbeOptions *options;
    Sandbox *sandbox;
    const json_t *resource;
    json_t *sample; /* The resource's spec. */
    json_t *plan;
    Field *fields;
    size_t field_count;
    json_t *baseline; /* The sample's fresh installation. */
    json_t *shared;   /* The cluster-scoped objects that came with the sample, as stored. */
    bool reuses_operators;
    bool runs_one_at_a_time;
    double deadline;
    Verification *verification; /* NULL unless a spec file was given. */
    size_t combinations;        /* The random ones that were audited. */

    pthread_mutex_t lock; /* Over the rest, and each field's `next_round`. */
    pthread_cond_t progressed;
    json_t *fresh; /* Installations by their spec as text; null while one is being made. */
    json_t *twins; /* Pairs of fresh installations that show what varies. */
    json_t *faults;
    json_t *undecided;
    json_t *unchecked; /* What the comparisons passed over, by its place. */
    size_t installations;
    bool was_cut_short;
    bool has_failed;
    Failure failure;
} Probe;

typedef struct {
    Probe *probe;
    Trial *idle_trial; /* Its operator waits for the next installation. */
} Worker;

/* Whether the budget is spent, or the probe has failed or been interrupted. */
bool must_stop(Probe *probe);
/* Ends the whole probe with this message, unless it has failed already. */
void give_up(Probe *probe, const char *message);

#endif
