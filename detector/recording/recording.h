/*
 * Declares how a recording is made, and how objects are checked against it. This folder has the
 * only rules for what is noise and not drift. docs/no-spec.md has a recording's format.
 */
#ifndef SPECDRIFT_RECORDING_H
#define SPECDRIFT_RECORDING_H

#include "check/report_builder.h"
#include "recording/objects.h"
#include "recording/texts.h"

enum { RECORDING_FORMAT = 2 };

/* ---- marks.c ---- */

/* A mark stands in a recording for what cannot be known: a whole value, or a part of a text. */
#define MARK_START "((unchecked: "
#define MARK_END "))"
#define MARK_OF(reason) MARK_START reason MARK_END

#define VARIES_REASON "it differs from run to run"
#define HISTORY_REASON "it records history"
#define VARIES MARK_OF(VARIES_REASON)
#define HISTORY MARK_OF(HISTORY_REASON)
#define SECRET MARK_OF("it is secret")
#define SECRET_FROM(path) MARK_OF("it is secret, and copied from " path)

/* The desired object that a recorded one stands for: each mark becomes an unknown value. */
Value value_from_recorded(Pool *pool, const json_t *recorded);
/* The reverse for a text, with VARIES for each unknown part. NULL if the value is no text. */
const json_t *recorded_text(Pool *pool, const Value *desired);
/* A copy with the marks cut out of every text. */
json_t *without_marks(Pool *pool, const json_t *recorded);
/* `text` with the marks of `recorded`, in each line that agrees with a marked line there. */
const json_t *with_marked_lines(Pool *pool, const json_t *text, const json_t *recorded);
/* `recorded`, changed if need be so that a mark within a line cannot match more lines of `live`. */
const json_t *with_marks_confined(Pool *pool, const json_t *recorded, const json_t *live);

/* ---- make.c ---- */

/* Two fresh runs of an operator, each an array of the objects that it derived. */
typedef struct {
    const json_t *first;
    const json_t *second;
} RunPair;

/*
 * Records a single run, and keeps the data of its Secrets as plain text. What differs within one of
 * the `pairs`, which may be of other specs, is taken to vary in this run too.
 */
json_t *record_single_run(Pool *pool, const json_t *resource, const json_t *objects,
                          const RunPair *pairs, size_t pair_count);
/* A copy of the objects, in which the data of Secrets is decoded where it is plain text. */
json_t *with_secrets_decoded(Pool *pool, const json_t *objects);

/* ---- merge.c ---- */

/* What two runs agree on, with a mark wherever they do not. `key` is the values' own, or NULL. */
json_t *merge_runs(Pool *pool, const json_t *first, const json_t *second, const char *key);

/* ---- fingerprint.c ---- */

json_t *without_status_or_metadata(Pool *pool, const json_t *object);
/* A hash of all but the object's status and metadata. The order of its keys does not count. */
const char *fingerprint_of(Pool *pool, const json_t *object);

/* ---- history.c ---- */

/* Whether a label, annotation or variable of this name may hold a hash, a time or a counter. */
bool is_history_name(const char *name);
/* The first date in a text, as in 2025-01-31; NULL if it has none. */
const char *find_date(const char *text);
/* Whether the text holds a date or a time of day, or is the seconds since 1970. */
bool holds_time(const char *text);
/* The parts of a resource that its user writes: an array of its spec, labels and annotations. */
json_t *users_parts(Pool *pool, const json_t *resource);
/*
 * Whether `parts` account for the `value` of the label, annotation or variable `name`, where it
 * differs from `other`. Such a value is not history, whatever it looks like.
 */
bool comes_from_resource(Pool *pool, const json_t *parts, const char *name, const char *value,
                         const char *other);

/* ---- progress.c ---- */

/* Adds "waitedFor" and "statusFields" to `sandbox` if the operator may not have finished there. */
void note_progress(Pool *pool, json_t *sandbox, const json_t *live, const json_t *fresh,
                   bool has_read_pods);

/* ---- masking.c ---- */

/* The objects with a mark in place of each text that holds a secret. `derived` are the objects of a
 * run, whose Secrets still have their data. `given` holds the variables and the inputs. */
json_t *with_secrets_marked(Pool *pool, const json_t *objects, const json_t *resource,
                            const json_t *derived, const json_t *given);
/* The objects with the resource's own text in place of each mark that refers to one. */
json_t *with_secrets_restored(Pool *pool, const json_t *objects, const json_t *resource);
/* Adds the texts of a spec whose fields have the names of secrets to the context's secrets. */
void learn_secrets_of_spec(CompareContext *context, const json_t *part);

/*
 * All but the object's status and metadata, with a mask for each secret. `recorded` are the marked
 * objects, whose marks name further fields that are secret.
 */
const json_t *content_without_secrets(Pool *pool, const json_t *object, const json_t *recorded);
/* The fingerprint of that, which cannot confirm a guess of a secret. */
const char *fingerprint_without_secrets(Pool *pool, const json_t *object, const json_t *recorded);
/*
 * A copy with a mark in place of each hexadecimal digest that `asked` lacks. The digest of a secret
 * would confirm a guess, and would be wrong once the secret has changed.
 */
json_t *with_digests_marked(Pool *pool, const json_t *part, const char *asked);

/* ---- scrambling.c ---- */

/*
 * The merged `objects` of a pair of runs, with a mark for all that may be made from the "secrets"
 * of the trials. An object's name may be such a mark too.
 */
json_t *with_secret_data_withheld(Pool *pool, const json_t *objects, RunPair pair,
                                  const json_t *resource, const json_t *trials);

/* ---- check.c ---- */

typedef struct {
    const json_t *recording;
    const json_t *resource;
    const json_t *live;
    const json_t *earlier_specs; /* An array of the specs that the resource had before, or NULL. */
} RecordingCheck;

/* Compares the live objects with the recorded ones, and concludes the report. */
void compare_with_recording(ReportBuilder *builder, const RecordingCheck *check);

/* ---- operator.c ---- */

/* A recording's "operator", from the "program" and the "deployment" of its trials. */
json_t *recorded_operator(Pool *pool, const json_t *trials);
/* Takes the operator's own Deployment out of the live objects. NULL if it is not among them. */
const json_t *take_operator(Pool *pool, RecordingCheck *check);
/* Why the operator of that Deployment is not the one that was recorded, or NULL. */
const char *why_other_operator(Pool *pool, const json_t *recording, const json_t *deployment);

/* ---- prediction.c ---- */

/* The same for a recording with "sandbox.edit". It also says which findings the operator mends. */
void predict_with_recording(ReportBuilder *report, const RecordingCheck *check);

/* ---- noise.c ---- */

#define ORDER_REASON "only the order or the spacing differs"
#define COUNTER_REASON "it may be a counter, with which the operator restarts its pods"
#define RANDOM_NAME_REASON "objects of this kind get another name in each run"
#define DATA_REASON                                                                                \
    "a fresh run does not make it, but it may be kept on purpose, since it holds data"

/* A saved recording knows only the kinds that have such names, and the probe's the names too. */
bool may_have_random_name(const json_t *recording, Identity identity);
/* Why a difference from a recording is not drift, or NULL. `context` is the RecordingCheck. */
const char *why_noise(Comparison *comparison, const Place *place, const void *context);

#endif
