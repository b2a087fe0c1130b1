/* Declares the fixture runner for specdrift_call(), which can give it objects in place of a spec.
 */
#ifndef SPECDRIFT_FIXTURE_H
#define SPECDRIFT_FIXTURE_H

#include "check/check.h"

typedef struct {
    CheckInput input;
    const json_t *expectation;
    const json_t *desired; /* If not NULL, the resource's objects, which no spec has to derive. */
} FixtureCall;

json_t *run_fixture(Pool *pool, const FixtureCall *call);

#endif
