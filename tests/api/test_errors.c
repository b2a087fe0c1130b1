/* Tests that an error about a live object points at that object. */
#include "support/testing.h"

static void compare_points_at_the_live_object_only_when_it_is_at_fault(void **state)
{
    (void)state;
    const json_t *good = deployment_with_pod("containers: [{name: a}]");
    const json_t *bad = deployment_with_pod("containers: 7");
    specdrift_report *report;
    specdrift_error error;
    assert_int_equal(specdrift_compare(&report, good, bad, NULL, &error), SPECDRIFT_INVALID);
    assert_string_equal(error.pointer, "/live/0");
    assert_contains(error.message, "containers: expected a list");
    assert_int_equal(specdrift_compare(&report, bad, good, NULL, &error), SPECDRIFT_INVALID);
    assert_string_equal(error.pointer, "");
}

static void check_and_fixture_run_give_the_index_of_the_live_object(void **state)
{
    (void)state;
    const Pair *pair = fixture_pairs();
    while (!strstr(pair->folder, "headless-turned-on"))
        pair++;
    json_t *bad = kept(json_deep_copy(json_array_get(pair->objects, 0)));
    json_object_set_new(json_object_get(bad, "spec"), "template", json_integer(7));
    json_t *other = yaml("{apiVersion: v1, kind: Pod, metadata: {name: other}}");
    const json_t *objects = kept(json_pack("[OOO]", other, other, bad));
    specdrift_spec *spec;
    specdrift_report *report;
    json_t *result;
    specdrift_error error;
    specdrift_spec_builtin(&spec, "devfile", NULL);
    assert_int_equal(specdrift_check(&report, spec, pair->resource, objects, NULL, &error),
                     SPECDRIFT_INVALID);
    assert_string_equal(error.pointer, "/live/2");
    error = (specdrift_error){0};
    assert_int_equal(
        specdrift_fixture_run(&result, spec, pair->resource, objects, pair->expectation, &error),
        SPECDRIFT_INVALID);
    assert_string_equal(error.pointer, "/live/2");
    specdrift_spec_free(spec);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(compare_points_at_the_live_object_only_when_it_is_at_fault),
        TEST(check_and_fixture_run_give_the_index_of_the_live_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
