/* Tests what is read out of an operator's log. */
#include "sandbox/logs.h"
#include "support/testing.h"

static size_t count_errors(const char *log)
{
    return json_object_size(kept(errors_in(log)));
}

static void a_conflict_is_no_error(void **state)
{
    (void)state;
    assert_int_equal(count_errors("ERROR the object has been modified; please apply\n"), 0);
    assert_int_equal(count_errors("ERROR cannot dial\nINFO the object has been modified;\n"), 1);
}

static void a_long_line_keeps_its_error(void **state)
{
    (void)state;
    const char *log =
        kept_text(xprintf("ERROR failed {\"id\": \"%0500d\", \"error\": \"it exists\"}\n", 0));
    const json_t *line = json_object_iter_value(json_object_iter(kept(errors_in(log))));
    assert_string_equal(json_string_value(line), "ERROR failed ... \"error\": \"it exists\"}");
}

static void an_error_counts_once_whatever_its_time(void **state)
{
    (void)state;
    assert_int_equal(count_errors("E0102 10:00:01 cannot dial\nE0102 10:00:02 cannot dial\n"), 1);
}

static void a_missing_kind_is_found_in_plain_and_in_quoted_text(void **state)
{
    (void)state;
    static const char *const logs[] = {
        "no matches for kind \"PodDisruptionBudget\" in version \"policy/v1beta1\"\n",
        "{\"e\":\"no matches for kind \\\"PodDisruptionBudget\\\" in version "
        "\\\"policy/v1beta1\\\"\"}"};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        assert_string_equal(kept_text(kind_lacked_in(logs[i])),
                            "PodDisruptionBudget in policy/v1beta1");
    assert_null(kind_lacked_in("all is well"));
}

static void a_crash_has_a_type_without_its_numbers(void **state)
{
    (void)state;
    const char *third = kept_text(crash_type("up\npanic: index out of range [3]\n\nmain.go:7\n"));
    assert_string_equal(third, kept_text(crash_type("panic: index out of range [5]\n")));
    assert_string_not_equal(third, kept_text(crash_type("panic: nil pointer dereference\n")));
    assert_string_equal(kept_text(crash_type("Traceback:\n  a()\nKeyError: 'host'\n")), "KeyError");
    assert_string_equal(kept_text(crash_type("")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_conflict_is_no_error),
        TEST(a_crash_has_a_type_without_its_numbers),
        TEST(a_long_line_keeps_its_error),
        TEST(an_error_counts_once_whatever_its_time),
        TEST(a_missing_kind_is_found_in_plain_and_in_quoted_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
