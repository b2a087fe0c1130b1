/*
 * Finds an operator's update faults. For each field of its CRD, an installation that was edited
 * into a state is compared with one that was created in it.
 */
#ifndef ADAPTERS_PROBE_H
#define ADAPTERS_PROBE_H

#include "catalog/catalog.h"
#include "sandbox/sandbox.h"
#include "support/words.h"

typedef struct {
    SandboxOptions sandbox;
    const json_t *samples; /* One custom resource, and any objects that it needs. */
    const json_t *rules;   /* Waivers. May be NULL. */
    Words only;            /* The fields to try, or maps that hold them. Empty: all. */
    double budget;         /* In seconds. */
    bool shows_secrets;
    bool hides_values;
    const char *save_folder;  /* Where each fault is saved as a fixture pair. May be NULL. */
    const Operator *verified; /* The spec file to audit each fresh installation with, or NULL. */
    size_t combinations;      /* How many random combinations of fields it is also held against. */
} ProbeOptions;

/*
 * Gives the report that docs/probe.md describes. On failure it gives NULL, and if the operator is
 * to blame, `log` gets the end of its log, which the caller frees.
 */
json_t *probe_operator(const ProbeOptions *options, char **log, Failure *failure);

#endif
