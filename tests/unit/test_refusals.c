/* Tests which values a probe takes from the message that refuses a guess. */
#include "probe/refusals.h"
#include "support/testing.h"

static void a_refusal_names_better_values(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"[spec.type: Unsupported value: \"x\": supported values: \"A\", \"B\", spec.c: Required]",
         "x", "[A, B]"},
        {"denied the request: version must be one of '3.11', or '4.0'", "x", "['3.11', '4.0']"},
        {"unknown store x; valid values are mem, sql and s3", "x", "[mem, sql, s3]"},
        {"spec.ports[0].protocol: Unsupported value: \"x\": supported values: \"TCP\", \"UDP\"",
         "[{name: x, protocol: x}]", "[[{name: x, protocol: TCP}], [{name: x, protocol: UDP}]]"},
        {"successThreshold: Invalid value: 13: must be 1", "13", "[1]"},
        {"Invalid value: 13: must be less than or equal to 10", "13", "[10, 9]"},
        {"Invalid value: 13: must be between 30000 and 32767", "13", "[30001, 30002]"},
        {"must be at least 99999999999999999999999", "13", "[]"},
        {"must be at most 3 characters", "long", "[]"},
        {"supported values: \"A", "x", "[]"},
        {"", "x", "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *refused = json_array_get(yaml("[%s]", cases[i][1]), 0);
        assert_json(kept(values_from_refusal(cases[i][0], refused)), yaml("%s", cases[i][2]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_refusal_names_better_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
