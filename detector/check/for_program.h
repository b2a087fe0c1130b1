/*
 * Declares the checks as the program makes them. They work like the public functions, but their
 * reports have no JSON, which the program would not read.
 */
#ifndef SPECDRIFT_FOR_PROGRAM_H
#define SPECDRIFT_FOR_PROGRAM_H

#include "report/report.h"

specdrift_status check_with_spec(Report **out, const specdrift_spec *spec, const json_t *resource,
                                 const json_t *objects, const specdrift_options *options,
                                 specdrift_error *error);
specdrift_status check_with_recording(Report **out, const json_t *recording, const json_t *resource,
                                      const json_t *objects, const specdrift_options *options,
                                      specdrift_error *error);

/* What is known of the other objects when a single one is compared. Each may be NULL. */
typedef struct {
    const json_t *claims; /* An array of those that a StatefulSet may have made. */
    const char *obstacle; /* Why another object keeps this one from being repaired now. */
    const json_t *users;  /* An array of live objects whose own repair waits for this one's. */
} Neighbours;

specdrift_status compare_beside(Report **out, const json_t *desired, const json_t *live,
                                Neighbours neighbours, const specdrift_options *options,
                                specdrift_error *error);

#endif
