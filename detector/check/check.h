/* Declares the internals of the public functions, so that these can build on one another. */
#ifndef SPECDRIFT_CHECK_H
#define SPECDRIFT_CHECK_H

#include "check/for_program.h"
#include "check/report_builder.h"
#include "derive/derivation.h"

typedef struct {
    const specdrift_spec *spec;
    const json_t *resource; /* For compare_objects(), the desired object. */
    const json_t *objects;  /* For compare_objects(), the one live object. */
    const specdrift_options *options;
    bool masked;
    Neighbours neighbours; /* For compare_objects(). */
} CheckInput;

ReportBuilder *check_resource(Pool *pool, const CheckInput *input);
ReportBuilder *compare_objects(Pool *pool, const CheckInput *input);

typedef struct {
    const json_t *owner;
    const json_t *desired;
    const json_t *live;
    const specdrift_options *options;
    /* Reads a desired object that may be unknown in parts. NULL takes each as it is. */
    Value (*read_desired)(Pool *pool, const json_t *desired);
    /* An operator must go on with its other changes while a loss of data waits for consent. */
    bool leaves_out_data_loss;
    bool follows_nested; /* What a desired resource of the owner's API group owns counts too. */
} SetInput;

ReportBuilder *compare_sets(Pool *pool, const SetInput *input);
/* The same for a report that the caller has begun. It concludes the report. */
void compare_sets_into(ReportBuilder *builder, const SetInput *input);
/* Fails, pointing at the live object, unless it has an apiVersion, a kind and a name. */
Identity require_live_identity(const CompareContext *context, const json_t *live);

typedef struct {
    Verdict verdict; /* VERDICT_NONE if the operator goes ahead. */
    const char *reason;
} EarlyVerdict;

/*
 * Finds whether the operator skips or refuses the resource. It adds a note for each condition that
 * cannot be decided, and for each field that is set but ignored or unchecked.
 */
EarlyVerdict find_early_verdict(Derivation *derivation, Notes *notes);
/* The places that the resource means to set through fields that the operator ignores. */
Rules intended_places(Derivation *derivation);
/* Tells the comparisons which of the spec's `unchecked` fields the resource sets. */
void find_unfollowed_fields(Derivation *derivation, CompareContext *context);

#endif
