/*
 * Declares the report on one resource, as the library and the program hold it. docs/reports.md
 * describes its members by their names in JSON.
 *
 * In a report that report_keep() or report_read() has filled, no text is NULL: one that is absent
 * is empty.
 */
#ifndef SPECDRIFT_REPORT_H
#define SPECDRIFT_REPORT_H

#include "base/object.h"
#include "health/health.h"

#define ARRAY_OF(Type)                                                                             \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
    }

/* Declares `item`, and points it at each item of a list in turn. */
#define EACH_IN(item, list)                                                                        \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

#define ADD_TO(pool, list) PUSH(pool, (list).items, (list).count)

/* ---- Words ---- */

typedef enum {
    VERDICT_NONE,
    VERDICT_IN_SYNC,
    VERDICT_DRIFTED,
    VERDICT_BLOCKED,
    VERDICT_SKIPPED,
    VERDICT_UNCHECKED,
    VERDICT_ERROR,
} Verdict;

typedef enum { FINDING_MISSING, FINDING_CHANGED, FINDING_EXTRA } FindingType;

typedef enum {
    NOTE_UNCHECKED,
    NOTE_FOREIGN,
    NOTE_TRUSTED,
    NOTE_WAIVED,
    NOTE_ADMITTED,
    NOTE_IGNORED,
    NOTE_UNVERIFIED,
    NOTE_OPERATOR,
} NoteType;

/* Of the actions for an object's findings, the last in this order is the object's. */
typedef enum {
    ACTION_NONE,
    ACTION_PATCH,
    ACTION_MANUAL,
    ACTION_RECREATE,
    ACTION_CREATE,
    ACTION_DELETE,
} Action;

/* What `fix` has done with a patch. */
typedef enum {
    OUTCOME_NONE,
    OUTCOME_PLANNED,
    OUTCOME_WITHHELD,
    OUTCOME_ACCEPTED,
    OUTCOME_APPLIED,
    OUTCOME_REFUSED,
    OUTCOME_REVERTED,
    OUTCOME_UNKNOWN,
} PatchOutcome;

/* What an edit or an upgrade does to the resource itself. Those of an upgrade come first, from the
 * gravest down. */
typedef enum {
    EFFECT_INVALID,
    EFFECT_MOVES_TO_EMPTY_CLAIM,
    EFFECT_LOSES_FIELD,
    EFFECT_CHANGES_HOST,
    EFFECT_DELETES_CLAIM,
    EFFECT_CONFLICT,
    EFFECT_STOPS_OPERATOR,
    EFFECT_CHANGES_OPERATOR,
} EffectType;

/* The word for each value of these types. A list ends with NULL, and has "" for none. */
extern const char *const verdict_words[],
    *const finding_words[], *const note_words[], *const action_words[], *const outcome_words[],
                                                                            *const effect_words[];

/* ---- Parts ---- */

typedef struct {
    NoteType type;
    const char *path;
    const char *message;
    size_t waiver;   /* The number of the waiver behind it, counted from 1; else 0. */
    json_t *because; /* The fields whose effect that waiver hides. May be NULL. */
} Note;

typedef ARRAY_OF(Note) Notes;

typedef struct {
    FindingType type;
    const char *path;
    json_t *because;
    json_t *expected;
    json_t *actual;
    const char *manager;
    const char *time; /* This and the next are for a hand edit. */
    json_t *accept_with;
    const char *message; /* Why it is left out of the patch. */
    bool is_immutable;
    bool is_destructive;
    const char *data_loss;

    /* For `plan`. The first two say what the operator did in the sandbox, if it ran. */
    bool is_made;
    bool is_never_made;
    bool is_existing;
} ReportFinding;

/* For `plan`: a place that may change, although no finding says so. */
typedef struct {
    const char *path;
    json_t *because;
    const char *message;
} PossibleChange;

typedef ARRAY_OF(PossibleChange) PossibleChanges;

typedef struct {
    Identity identity;
    Action action;
    bool restarts_pods;
    ARRAY_OF(ReportFinding) findings;
    Notes notes;
    json_t *patch;
    bool is_patch_hidden; /* It has a patch, which was left out along with the secrets or values. */
    Health health;

    /* For `fix`. */
    bool pods_hold_data; /* A new template would lose data, whoever writes it. */
    PatchOutcome outcome;
    const char *outcome_reason;
    const char *reverted_by;

    /* For `plan`. */
    PossibleChanges may_change;
    bool may_restart_pods;
    bool may_lose_data;
    json_t *desired;
} ReportObject;

typedef ARRAY_OF(size_t) Positions;

/* A step of the repair plan. It names objects by their positions among the report's. */
typedef struct {
    size_t object;
    Positions waits_for;
    const char *withheld;
    bool loses_data;
    json_t *relies_on;
    json_t *undone_edits;
} ReportStep;

typedef ARRAY_OF(ReportStep) ReportSteps;

typedef struct {
    EffectType type;
    const char *path;
    const char *message;
} Effect;

typedef ARRAY_OF(Effect) Effects;

/* How much of a report is written out. */
typedef enum { SHOW_MASKED, SHOW_ALL, SHOW_NO_VALUES } Showing;

typedef struct specdrift_report {
    Identity identity;
    const char *spec;
    const char *release;
    const char *reason;
    Verdict verdict;
    bool needs_updating;
    Notes notes;
    ARRAY_OF(ReportObject) objects;
    ReportSteps plan;

    /* For an audit. */
    const char *context;
    Health health;
    size_t without_managed_fields;
    json_t *waiver_warnings;

    /* For `plan`. */
    json_t *edited;
    Effects effects;
    PossibleChanges may_change;
    const char *upgrade;
    const char *replaced_by;
    const char *operator_of;
    bool is_removed;
    bool pauses_operator;

    /* The rest is never written out. */
    bool lacks_managed_fields;
    Showing showing;
    json_t *secrets; /* The secret texts that it holds, as the keys of a map. */
    json_t *json;    /* Only for callers of the public functions. */
    Pool pool;       /* Holds all its parts, once it has been kept. */
    size_t holders;
} Report;

/* ---- report.c ---- */

void add_note_to(Pool *pool, Notes *notes, NoteType type, const char *path, const char *message);
/* Whether objects were compared, so that the lack of a finding means something. */
bool was_compared(const Report *report);
bool has_patch(const ReportObject *object);
/* In files, either side may omit its namespace, and they still match. */
bool is_same_object(Identity a, Identity b);
/* These accept NULL, and give NULL if there is none. */
ReportObject *report_object(const Report *report, Identity identity);
const ReportStep *step_for(const Report *report, Identity identity);

/* Copies a report into memory of its own, for specdrift_report_free(). NULL if that runs out. */
Report *report_keep(const Report *report, specdrift_error *error);
/* Adds a holder, who must free it too. Accepts NULL. */
Report *report_hold(Report *report);
/* Ends a public function: unless `status` is a failure, it gives the report its JSON. */
specdrift_status report_publish(Report **report, specdrift_status status, specdrift_error *error);

/* ---- keys.c ---- */

/* Fills in the members that are written out. The copy shares only JSON values with the original. */
void report_copy(Pool *pool, Report *copy, const Report *report);
json_t *report_to_json(Pool *pool, const Report *report, Showing showing);
json_t *note_json(Pool *pool, const Note *note);
/* The reverse of report_to_json(). The report points into `json`, which the pool then holds. */
void report_read(Pool *pool, Report *report, json_t *json);

#endif
