/*
 * Tells the objects that some resource may need from the rest of a cluster's, in fixed memory.
 * It lets a few unneeded ones through, and holds no needed one back.
 */
#ifndef ADAPTERS_SIEVE_H
#define ADAPTERS_SIEVE_H

#include "audit/inspection.h"

/* Release it with free(). */
typedef struct Sieve Sieve;

Sieve *sieve_new(const Catalog *catalog);
/* `need` is an entry of specdrift_needs(). */
void sieve_add(Sieve *sieve, const json_t *need);
bool sieve_passes(const Sieve *sieve, const RawObject *object);

#endif
