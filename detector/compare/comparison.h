/* Declares the comparison of one desired object with one live object, and its results. */
#ifndef SPECDRIFT_COMPARISON_H
#define SPECDRIFT_COMPARISON_H

#include "compare/rules.h"
#include "report/report.h"

typedef enum { REMEDY_PATCH, REMEDY_MANUAL, REMEDY_RECREATE } Remedy;

/* Why the desired object says what it says at a place. */
typedef enum {
    BASIS_CONSTANT,  /* It is the same for every resource. */
    BASIS_DEFAULT,   /* It follows from a field that is not set, or from the cluster. */
    BASIS_REQUESTED, /* The resource sets the value, or a switch of its turns the entry on or off.
                      */
} Basis;

/* How far to believe the spec where the resource does not ask for anything. */
typedef enum {
    TRUST_SPEC, /* There is no spec, or it turns trustOperator off: all counts. */
    TRUST_VERIFIED,
    TRUST_UNVERIFIED,
} Trust;

typedef struct {
    FindingType type;
    Basis basis;
    const Place *place;
    json_t *because;
    const json_t *expected;
    const json_t *actual;
    const char *manager;
    const char *message;
    Remedy remedy;
    bool is_immutable;     /* The server would refuse the change from anyone. */
    const char *data_loss; /* How its repair would lose data; NULL if it would not. */
} Finding;

typedef enum { EDIT_SET, EDIT_REMOVE, EDIT_MOVE } EditKind;

/*
 * One change that a patch makes. Its place refers to the unpatched live object, so the edits of any
 * finding can be left out without disturbing the others.
 */
typedef struct {
    EditKind kind;
    const Place *place;
    const json_t *value;
    size_t from, to; /* Indexes of a move in the list at `place`, after its other edits. */
    Finding *finding;
    size_t sequence;
} Edit;

/* A place that was not checked. A patch cannot know what is left to do there. */
typedef struct {
    const Trace *fields; /* The resource's fields that decide it. */
    Note note;
} UncheckedPlace;

/* What a spec says of where a live object's pods keep their data. */
typedef struct {
    bool is_in_pods;   /* In memory or in an emptyDir. */
    Waivers locations; /* The places that name a store, indexed as the paths of waivers are. */
} DataRules;

/* A field of the resource, of whose effect the spec describes only a part. */
typedef struct {
    Path path;
    bool is_set;
} UnfollowedField;

typedef struct Comparison Comparison;

/* What the comparisons of one report share. */
typedef struct {
    Pool *pool;
    const specdrift_options *options;
    Rules rules;
    Rules intended; /* The places that ignored fields were meant for, where a hand edit stays. */
    Trust trust;
    UnfollowedField *unfollowed_fields;
    size_t unfollowed_count;
    bool constants_differ;      /* The operator wrote a constant other than the spec's. */
    const json_t *live_objects; /* The caller's array; NULL if it gave a single object. */
    json_t *managers;           /* The operator's field managers; if empty, they are inferred. */
    bool desired_is_complete;
    /*
     * Set for a recording, which does not say which field decides what. A place that is unchecked
     * for one of these reasons is no part of any change. The list ends with NULL.
     */
    const char *const *harmless_reasons;
    json_t *secrets;           /* Every secret text that the report holds, as the keys of a map. */
    bool has_sensitive_values; /* Whether the resource sets any sensitive field. */
    bool lacks_managed_fields;
    /* If set, it is asked about each difference. One that it gives a reason for is unchecked. */
    const char *(*why_dismissed)(Comparison *comparison, const Place *place, const void *context);
    const void *dismissal_context;
} CompareContext;

struct Comparison {
    Pool *pool;
    CompareContext *context;
    Identity identity;
    const Shape *shape;
    Value desired;
    const json_t *live;
    const json_t *managers;
    Finding **findings;
    size_t finding_count;
    Edit *edits;
    size_t edit_count;
    Notes notes;
    UncheckedPlace *unchecked;
    size_t unchecked_count;
    DataRules data;
    size_t searches; /* Counts the work of find_same_item(), which has a limit. */
};

/* The pointer of an error about this live object, such as "/live/2"; "" for NULL. */
const char *live_error_pointer(const CompareContext *context, const json_t *live);

/* Whether the API server is Kubernetes 1.`minor` or later. One of unknown version counts as such.
 */
bool server_is_at_least(const CompareContext *context, long minor);
Comparison *comparison_new(CompareContext *context, Identity identity, const json_t *live);
Place comparison_root(const Comparison *comparison, const Value *desired);
/* Checks and normalises the desired object, then compares it with the live one. */
void comparison_run(Comparison *comparison, Value desired);

/* Adds a finding that has no edit yet. If it is waived or does not count, adds a note and gives
 * NULL. */
Finding *add_finding(Comparison *comparison, const Place *place, FindingType type);
/* The two halves of that: whether a waiver covers the place, and adding the finding whatever holds.
 */
bool note_if_waived(Comparison *comparison, const Place *place);
Finding *record_finding(Comparison *comparison, const Place *place, FindingType type, Basis basis);
void add_edit(Comparison *comparison, Finding *finding, Edit edit);
/* Each of these adds a finding with the edit that fixes it, and gives NULL if it is waived. */
Finding *report_difference(Comparison *comparison, const Place *place);
Finding *report_extra(Comparison *comparison, const Place *place);
/* Adds an edit that sets the desired value, or withholds the finding if part of that is unknown. */
void edit_to_desired(Comparison *comparison, Finding *finding, const Place *place);
/* Keeps a finding's edits out of the patch, and records why. Accepts NULL. */
void withhold(Finding *finding, Remedy remedy, const char *message);
/* For a field that cannot change, in an object that holds data and so is not to be recreated. */
void withhold_immutable(Finding *finding, const char *message);

void add_note(Comparison *comparison, const Place *place, NoteType type, const char *message);
/* Adds an "unchecked" note on a place that these fields of the resource decide. */
void note_unchecked(Comparison *comparison, const Place *place, const Trace *fields,
                    const char *message);
/* The resource's fields that decide a place, or else its nearest parent that has any. */
const Trace *deciding_fields(Comparison *comparison, const Place *place);

#endif
