/* The edits that are tried in each round. */
#ifndef ADAPTERS_PROBE_ROUNDS_H
#define ADAPTERS_PROBE_ROUNDS_H

#include "probe/state.h"

/* Adds the field to the sample, and takes it away. */
void try_adding(Worker *worker, Field *field);
/* The same with the fields around it switched on and filled in, if it has done nothing so far. */
void try_in_contexts(Worker *worker, Field *field);
/* Changes it from each of its values to the next. */
void try_changing(Worker *worker, Field *field);
/* Adds all these fields in one edit, or removes them, and finds those that fail only together. */
void try_combining(Worker *worker, Field *fields, size_t count, bool is_removal);

#endif
