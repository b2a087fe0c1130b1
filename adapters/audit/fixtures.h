/* Fixture pairs: folders with a resource.yaml, a live.yaml and an expect.yaml. */
#ifndef ADAPTERS_FIXTURES_H
#define ADAPTERS_FIXTURES_H

#include "audit/catalog.h"

/* Add the fixture folders at or under a path to an array of strings, in the order of their names.
 */
bool fixtures_find(const char *path, json_t *folders, Failure *failure);

/*
 * Gives {"failures", "actual"} as specdrift_fixture_run() does, and the "expected" document;
 * NULL if the fixture is broken. With `lenient`, its expect.yaml may be missing or hold only
 * settings.
 */
json_t *fixture_run(const Catalog *catalog, const char *folder, bool lenient, Failure *failure);

#endif
