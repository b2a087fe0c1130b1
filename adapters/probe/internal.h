/*
 * Declares what the files of this folder share. Here "spec" is the part of a resource, so the file
 * of templates that --spec names is always called the spec file.
 */
#ifndef ADAPTERS_PROBE_INTERNAL_H
#define ADAPTERS_PROBE_INTERNAL_H

#include "base/path.h"
#include "probe/probe.h"
#include "recording/hiding.h"
#include "recording/objects.h"
#include "recording/texts.h"
#include "sandbox/disturbances.h"
#include "support/support.h"

#include <pthread.h>

/* The rounds in which a field is tried, so that a short budget still touches every field. */
typedef enum {
    ROUND_ADDING,
    ROUND_IN_CONTEXTS,
    ROUND_COMBINING,
    ROUND_CHANGING,
    ROUND_WHILE_DOWN,
    ROUND_DISTURBING,
    ROUND_RANDOM
} Round;

/* Only one thread works on a field at a time. */
typedef struct {
    const char *name;
    const json_t *guesses; /* Its entry from specdrift_probe_fields(). */
    Round next_round;
    bool is_tried;
    unsigned finished_tasks; /* Those that the budget did not cut short. */
    unsigned tasks;
    bool had_contexts;    /* If it has changed nothing by then, the later rounds pass it over. */
    bool changed_nothing; /* Some value was accepted, and changed nothing. */
    json_t *values;       /* The guesses, or those that a refusal has named. */
    json_t *base;         /* The last spec in which it changed something, or NULL. */
    json_t *invalid;      /* The first value that failed even in a fresh installation. */
    /* A value from the first round that changed objects and removed none, and where it did. */
    const json_t *plain_value;
    json_t *plain_places;
} FieldState;

typedef struct Verification Verification;
typedef struct Disturbances Disturbances;

typedef struct {
    const ProbeOptions *options;
    Sandbox *sandbox;
    const json_t *resource;
    json_t *sample; /* The resource's spec. */
    json_t *guesses;
    FieldState *fields;
    size_t field_count;
    json_t *baseline;        /* The sample's fresh installation. */
    json_t *random_defaults; /* What the operator stored in the sample in only one of two runs. */
    json_t *shared;          /* The cluster-scoped objects that came with the sample, as stored. */
    json_t *server_version;
    bool reuses_operators;
    bool runs_one_at_a_time;
    double deadline;
    Disturbances *disturbances;
    Verification *verification; /* NULL unless a spec file was given. */

    pthread_mutex_t lock; /* Over the rest, and each field's `next_round`. */
    pthread_cond_t progressed;
    json_t *fresh; /* Installations by their spec as text; null while one is being made. */
    json_t *twins; /* Pairs of fresh installations that show what varies. */
    json_t *faults;
    json_t *undecided;
    json_t *unchecked; /* What the comparisons passed over, by its place. */
    json_t *drawn;     /* The random combinations so far. */
    uint64_t random_state;
    bool has_drawn_all;
    size_t combinations; /* Those of them that could be audited. */
    size_t installations;
    json_t *updated_templates; /* Its keys are the workloads whose pod template an edit changed. */
    json_t *tested_templates;  /* Those that were tested for it. False while that goes on. */
    json_t *postponed;   /* Wrong edits that may only show that the operator waits for pods. */
    size_t judged_edits; /* Those that mattered, and were compared to the end. */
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

/* ---- variants.c: each function gives a new value ---- */

/*
 * Each of the `keys` is a string, or the selector of an item of a list. Unlike the others, these
 * two lend their result.
 */
json_t *value_at(const json_t *spec, const json_t *keys);
/* The entry from specdrift_probe_fields(), even for a field that --only leaves out. */
const json_t *guesses_named(const Probe *probe, const json_t *name);
/* With a NULL value, the field is removed. */
json_t *spec_with(const json_t *spec, const json_t *keys, const json_t *value);
/* The parts of `spec` that are not the same in `other`, or NULL if there are none. */
json_t *parts_not_in(const json_t *spec, const json_t *other);
/* The spec without maps, lists and strings that are empty, which Go operators add by the way. */
json_t *without_empty_parts(const json_t *spec);
/* A copy in which the namespace's name is replaced by "sandbox" wherever it occurs. */
json_t *without_namespace(const json_t *json, const char *namespace);

/* ---- installations.c ---- */

/*
 * Each step of a trial gives an installation, which nobody changes afterwards: {"spec",
 * "earlierSpecs", "resource", "objects", "state", "reason", "log", "refused", "looping",
 * "rewritten", "readPods", "claims"}. It is NULL once the probe must stop. To verify a spec file it
 * also has "given", the objects created beside the resource, and "managed", the derived ones with
 * their managedFields.
 */

/* Start from {worker}. */
typedef struct {
    Worker *worker;
    bool needs_new_process;
    bool edits_while_down;  /* The operator is killed before each edit, and started after it. */
    const json_t *expected; /* Objects that the next step waits long for. May be NULL. */
    const json_t *interrupted_writes; /* Those of the installation. May be NULL. */
    Interruption interruption;
    Trial *trial;
    json_t *last; /* The installation after the last step. */
} ProbeTrial;

/* `steps` holds each spec that the run will have, starting with this one. */
const json_t *install_spec(ProbeTrial *current, const json_t *steps);
const json_t *edit_spec(ProbeTrial *current, const json_t *spec);
/* Wakes the operator once more, and waits with this patience. */
const json_t *wait_again(ProbeTrial *current, double patience);
/* Starts a new process, and waits for that. */
const json_t *restart_operator(ProbeTrial *current);
void end_trial(ProbeTrial *current);

/*
 * Keeps the first installation of each spec, and verifies any spec file with it. With NULL, no
 * thread waits for one any longer.
 */
void keep_fresh(Probe *probe, const json_t *spec, const json_t *installation);
/* The same as install_spec(), and it keeps the result as the fresh installation of its spec. */
const json_t *install_fresh(ProbeTrial *current, const json_t *steps);
/* The fresh installation of a spec. It is made only once, and lives as long as the probe. */
const json_t *fresh_installation(Worker *worker, const json_t *spec);

/* An installation whose spec the server refuses is in no state, and has the key "invalid". */
bool is_in_state(const json_t *installation, TrialState state);
bool has_come_to_rest(const json_t *installation);

/* ---- symptoms.c ---- */

/*
 * A symptom is one thing that is wrong: {"type", "kind", "name"} with a "finding" or a "message". A
 * crash has a "site" and a "log" in place of an object. Symptoms are kept in a map by their place,
 * which is a text such as "stale Deployment/web spec.replicas".
 */

/* Unlike lacks_objects_of(), this is not true of one whose objects only have other names. */
bool has_fewer_objects(const json_t *installation, const json_t *other);
/* What the operator says against an installation and not against `usual`, or NULL. Free it. */
char *new_complaint(const json_t *usual, const json_t *installation);
/* Why a fresh installation does not show what its spec derives, or NULL. The caller frees it. */
char *why_unusable(const Probe *probe, const json_t *fresh);
/* False for NULL too. */
bool is_usable(const Probe *probe, const json_t *fresh);

/*
 * The symptoms that show in the objects, under these waivers, which may be NULL. What cannot be
 * judged is added to `undecided`, which may be NULL too.
 */
json_t *find_differences(Probe *probe, const json_t *rules, const json_t *fresh,
                         const json_t *edited, json_t *undecided);
/* From now on, what differs between these two installations of one spec is not compared. */
void learn_what_varies(Probe *probe, const json_t *first, const json_t *second);

/* The same for all that is wrong after an edit, under the probe's waivers. */
json_t *find_symptoms(Probe *probe, const json_t *fresh, const json_t *edited, json_t *undecided);
/* The symptoms, cut down to the places that are in this map, or to those that are not. */
json_t *symptoms_at(const json_t *symptoms, const json_t *places, bool is_among);
/* A new map from each type to the symptoms of that type. */
json_t *symptoms_by_type(const json_t *symptoms);

/* ---- held_up.c ---- */

/* A new array of the errors that the operator logs in each pass over this installation. */
json_t *lasting_errors(const json_t *installation);
/* The errors that occur more than once in a log, as a log. The caller frees it. */
char *repeated_errors_in(const char *log);
/* Why an operator that has left work undone is held up, or NULL. The caller frees it. */
char *why_held_up(const json_t *fresh, const json_t *edited);
/* Whether an edit of just these fields has held it up. */
bool holds_up_the_operator(Probe *probe, const json_t *fields);
/* The kind that the operator keeps failing to find with the sample, or NULL. Free it. */
char *lacked_kind(const Probe *probe);
/* Whether the operator waits or complains with the sample, and has made no workload. */
bool is_stuck_early(const Probe *probe);

/* ---- confirm.c ---- */

typedef struct {
    const json_t *fields; /* The names of those that the last edit touched. */
    const json_t *steps;  /* The specs that the installation has had, in order. */
    const json_t *edited;
    const json_t *symptoms;
    bool was_down; /* The operator, during the edit. */
} WrongEdit;

/* Adds it to the probe's faults, or to what is undecided, or drops it. */
void confirm(Worker *worker, const WrongEdit *edit);
/* The same for symptoms that are known to be no sign of waiting for pods. */
void confirm_now(Worker *worker, const WrongEdit *edit);
/* Adds a panic of the fresh installation `crashed` to the faults, if it happens again. */
void confirm_panic(Worker *worker, const json_t *fields, const json_t *from, const json_t *crashed);
/* Notes that the last of the steps could not be judged. It takes over `entry`, which has a
 * "reason". */
void note_undecided(Probe *probe, const json_t *fields, const json_t *steps, json_t *entry);
/* The symptoms of the faults and postponed edits so far: of these fields, or with NULL of all. */
json_t *known_symptoms(Probe *probe, const json_t *fields);

/* ---- waiting_for_pods.c ---- */

/* Notes the workloads whose pod templates differ between two steps of a trial. */
void note_updated_templates(Probe *probe, const json_t *before, const json_t *after);
/* Postpones the symptoms that may come from waiting for the application, and gives the rest. */
json_t *postpone_if_waiting(Worker *worker, const WrongEdit *edit);
/* After the rounds, each of those is confirmed, or else is undecided. */
void settle_postponed(Probe *probe);

/* ---- stored_defaults.c ---- */

/* The spec as the operator has left it, without its random defaults. */
json_t *stored_spec(const Probe *probe, const json_t *installation);
/* What the operator has stored in the edited resource and not in the fresh one, or NULL. */
json_t *stored_only_in(const Probe *probe, const json_t *edited, const json_t *fresh);
/* Whether the operator stores all this in the sample too. If not, it came from an earlier edit. */
bool are_defaults_of_sample(const Probe *probe, const json_t *stored);

/* ---- contexts.c ---- */

/* The context, or a spec like it, in which no other field blocks the operator. NULL if none. */
json_t *working_context(Worker *worker, const FieldState *field, const json_t *context);
/*
 * The server refuses `to`, which has the field's new value. This changes the fields that a rule
 * binds to it until the server agrees, and gives {"from", "to", "fields"} or NULL.
 */
json_t *edit_with_bound_fields(Worker *worker, const FieldState *field, const json_t *from,
                               const json_t *to);

/* ---- single_fields.c and combinations.c ---- */

/* Adds the field to the sample, and takes it away. */
void try_adding(Worker *worker, FieldState *field);
/* The same with the fields around it switched on and filled in, if it has done nothing so far. */
void try_in_contexts(Worker *worker, FieldState *field);
/* Changes it from each of its values to the next, and installs it with its extreme values. */
void try_changing(Worker *worker, FieldState *field);
/* Adds all these fields in one edit, or removes them, and finds those that fail only together. */
void try_combining(Worker *worker, FieldState *fields, size_t count, bool is_removal);
/* The same while the operator is down, which finds the single fields that it then gets wrong. */
void try_while_down(Worker *worker, FieldState *fields, size_t count, bool is_removal);

/* ---- schedule.c ---- */

void run_rounds(Probe *probe, size_t threads);

/* ---- verification.c and random_combinations.c ---- */

/* NULL on failure. The probe must have found its resource. */
Verification *verification_open(const Probe *probe, Failure *failure);
/* Accepts NULL. */
void verification_free(Verification *verification);

/* Audits a fresh installation, and notes any false alarm and the places that the audit misses. */
void verify(Probe *probe, const json_t *fresh);
/* Whether verify() would note a false alarm. The operator may just have paused, so wait first. */
bool raises_false_alarm(Probe *probe, const json_t *fresh);
/* Whether the spec file says that the operator refuses this spec. */
bool is_said_to_be_refused(const Probe *probe, const json_t *spec);
/* Fails if the spec file skips the sample or compares none of it. */
bool is_sample_compared(const Probe *probe, Failure *failure);
/* The report's "verification". */
json_t *verification_report(const Probe *probe);

/* Installs one more random combination of the fields, which is then audited like any other. */
void try_random_combination(Worker *worker);

/* ---- secrets.c ---- */

/* A new copy without the secrets of the sample, the variables and `holders`, which may be NULL. */
json_t *without_secrets(const Probe *probe, const json_t *value, const json_t *holders,
                        TextKind kind);
/* Takes the secrets out of a report, or with --hide-values all that could quote an object. */
void hide_in_report(const Probe *probe, json_t *report);

/* ---- causes.c, summary.c and save.c ---- */

/* Merges the faults that seem to have one cause, and puts them in the order of their fields. */
void group_faults(Probe *probe);
json_t *probe_report(const Probe *probe);
/* Where the field is among those that are tried. One that is not comes after them all. */
size_t position_of(const Probe *probe, const json_t *name);
/* The values of a map in the order of their keys, since threads fill it in any order. */
json_t *sorted_values(json_t *entries);
/* Writes a folder for each fault. */
bool save_faults(const Probe *probe, const char *folder, Failure *failure);

#endif
