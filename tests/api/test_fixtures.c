/* Runs the fixture pairs in tests/fixtures through the library. */
#include "support/testing.h"

static json_t *run(const Pair *pair, const json_t *expectation)
{
    specdrift_spec *spec;
    specdrift_error error;
    json_t *outcome;
    assert_int_equal(specdrift_spec_builtin(&spec, pair->spec_name, NULL), SPECDRIFT_OK);
    if (specdrift_fixture_run(&outcome, spec, pair->resource, pair->objects, expectation, &error))
        fail_msg("%s: %s", pair->folder, error.message);
    specdrift_spec_free(spec);
    return kept(outcome);
}

static void every_pair_passes(void **state)
{
    (void)state;
    for (const Pair *pair = fixture_pairs(); pair->folder; pair++)
        assert_json(dig(run(pair, pair->expectation), "failures"), yaml("[]"));
}

static void every_pair_fails_when_its_expectation_is_wrong(void **state)
{
    (void)state;
    static const char *const wrong[] = {"findings: [{type: missing, path: nowhere}]",
                                        "patch: [{op: add, path: /x, value: 1}]",
                                        "patch: {Pod/none: []}", "verdict: error"};
    for (const Pair *pair = fixture_pairs(); pair->folder; pair++)
        for (size_t i = 0; i <= COUNT_OF(wrong); i++) {
            json_t *expectation = kept(json_deep_copy(pair->expectation));
            bool needs_updating = json_is_true(dig(expectation, "needsUpdating"));
            json_object_update(expectation,
                               i < COUNT_OF(wrong)
                                   ? yaml("%s", wrong[i])
                                   : yaml("needsUpdating: %s", needs_updating ? "no" : "yes"));
            assert_int_not_equal(json_array_size(dig(run(pair, expectation), "failures")), 0);
        }
}

static void every_built_in_spec_has_pairs(void **state)
{
    (void)state;
    const Pair *pairs = fixture_pairs();
    for (size_t i = 0; specdrift_builtin_name(i); i++) {
        size_t count = 0;
        for (const Pair *pair = pairs; pair->folder; pair++)
            count += same_text(pair->spec_name, specdrift_builtin_name(i));
        assert_true(count >= 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_pair_passes),
        TEST(every_pair_fails_when_its_expectation_is_wrong),
        TEST(every_built_in_spec_has_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
