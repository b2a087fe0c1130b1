/* What the cmocka tests share. */
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include "specdrift.h"
#include "support/support.h"

#include <setjmp.h>

#include <cmocka.h>

/* Parse YAML. The result lasts until release_kept(). */
json_t *yaml(const char *format, ...) PRINTF_LIKE(1);
/* Parse JSON that has ' for ". The caller owns the result. */
json_t *quoted_json(const char *format, ...) PRINTF_LIKE(1);
json_t *kept(json_t *json);
/* Takes over the text, and frees it in release_kept(). */
const char *kept_text(char *text);
int release_kept(void **state);
#define TEST(name) cmocka_unit_test_teardown(name, release_kept)

#define assert_json(actual, expected) assert_json_at(actual, expected, __FILE__, __LINE__)
void assert_json_at(const json_t *actual, const json_t *expected, const char *file, int line);
#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

/* A patched copy of an object. The test fails if the patch does not fit. */
json_t *patched(const json_t *object, const json_t *patch);
/* Add to an object's managedFields that a manager owns all of `part`, a subset of it. */
json_t *with_manager(json_t *object, const char *manager, const json_t *part);
/* A Deployment with this pod spec, or with one container that has these further fields. */
json_t *deployment_with_pod(const char *pod);
json_t *deployment_with_container(const char *fields);
typedef struct {
    const char *folder;
    const char *spec_name;
    json_t *resource, *objects, *expectation;
} Pair;
/* The fixture pairs under tests/fixtures, ending with an empty one. They last as kept() things do.
 */
const Pair *fixture_pairs(void);
/* The JSON of a report, which this frees. */
json_t *report_json(specdrift_report *report);
/* The report on a pair. `rules` is the keys of a rules file in YAML, or NULL. */
json_t *compare_with(const json_t *desired, const json_t *live, bool strict, const char *rules);
/* The first of a report's "objects". */
json_t *first_entry(const json_t *report);
/* The findings and notes of a report's objects, as "type path; type path". */
const char *summary_of(const json_t *report);
/* The next number below `limit` from a seeded sequence. */
size_t random_below(uint64_t *seed, size_t limit);

#endif
