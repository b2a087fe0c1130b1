/* Tests what the option hide_values leaves of a report. */
#include "support/testing.h"

static json_t *config_map(const char *value)
{
    return yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: books, uid: %s},"
                " data: {title: %s, waived: %s}}",
                value, value, value);
}

static void only_names_and_paths_are_left(void **state)
{
    (void)state;
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.hide_values = true;
    options.rules = yaml("{specdrift: 1, waivers: [{path: data.waived, reason: wombat}]}");
    specdrift_report *report;
    json_t *masked;
    specdrift_compare(&report, config_map("wombat-new"), config_map("wombat-old"), &options, NULL);
    assert_int_equal(specdrift_report_masked(&masked, report, NULL), SPECDRIFT_OK);
    assert_null(strstr(kept_text(json_dumps(kept(masked), 0)), "wombat"));
    assert_string_equal(summary_of(masked), "changed data.title; waived data.waived");
    assert_true(json_is_true(dig(first_entry(masked), "patchWithheld")));
    assert_contains(kept_text(json_dumps(dig(first_entry(report_json(report)), "patch"), 0)),
                    "wombat-new");
}

static void the_call_in_text_hides_them_too(void **state)
{
    (void)state;
    const json_t *request =
        kept(json_pack("{sssOsOs{sb}}", "call", "compare", "desired", config_map("wombat-new"),
                       "live", config_map("wombat-old"), "options", "hideValues", true));
    const char *text = kept_text(json_dumps(request, 0));
    char *answer;
    assert_int_equal(specdrift_call(&answer, NULL, text, strlen(text), NULL), SPECDRIFT_OK);
    const json_t *masked = dig(kept(json_loads(answer, 0, NULL)), "masked");
    specdrift_text_free(answer);
    assert_string_equal(text_at(masked, "verdict"), "drifted");
    assert_null(strstr(kept_text(json_dumps(masked, 0)), "wombat"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_names_and_paths_are_left),
        TEST(the_call_in_text_hides_them_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
