/* Declares the objects that the controllers of a real cluster would make for a trial's own. */
#ifndef ADAPTERS_SANDBOX_DEPENDENTS_H
#define ADAPTERS_SANDBOX_DEPENDENTS_H

#include "sandbox/api.h"
#include "sandbox/journal.h"

/*
 * Makes Pods, Endpoints, the claims of StatefulSets, the Secrets of Certificates and what every
 * namespace has. To spare the server, it makes only the kinds that the operator has asked for.
 */
void make_dependents(Api *api, Journal *journal, const char *namespace);
/* Whether they must be brought up to date before this is answered. Ask before it is entered. */
bool needs_dependents(Journal *journal, const Route *route);

/* ---- dependent_objects.c ---- */

/* A new array of all those objects, each with its status, for the entries of a journal. */
json_t *dependents_of(const json_t *entries);

#endif
