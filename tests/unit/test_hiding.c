/* Tests how secrets are cut out of logs and of saved objects. */
#include "recording/hiding.h"
#include "support/testing.h"

static const char *hidden(const char *text, TextKind kind)
{
    json_t *holders =
        yaml("[{kind: Shelf, spec: {password: 'hun\"ter2-x', pin: {password: abc}, size: large, "
             "args: [--password, sesame-open], adminPassword: probe3a}}, {API_TOKEN: t0k3n-abcdef},"
             "{kind: Secret, data: {password: c3dvcmRmaXNo, database: cG9zdGdyZXM=}}]");
    return json_string_value(kept(copy_hiding_secrets(kept(json_string(text)), holders, kind)));
}

static void a_log_keeps_all_but_its_secrets(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"got hun\"ter2-x and sesame-open\nnext\n", "got *** and ***\nnext\n"},
        {"{\"x\": \"hun\\\"ter2-x\"}", "{\"x\": \"***\"}"},
        {"t0k3n-abcdef swordfish c3dvcmRmaXNo", "*** *** ***"},
        {"abc abcdef", "*** abcdef"},
        {"large postgres probe3a", "large postgres probe3a"},
        {"cannot get token: timeout", "cannot get token: timeout"},
        {"cannot dial postgres://app:unknown@db now\nnext", "cannot dial ***\nnext"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(hidden(cases[i][0], TEXTS_ARE_MESSAGES), cases[i][1]);
}

static void no_line_of_a_private_key_is_shown(void **state)
{
    (void)state;
    const char *log = hidden("-----BEGIN PRIVATE KEY-----\nMIIEvQ\n-----END PRIVATE KEY-----\nnext",
                             TEXTS_ARE_MESSAGES);
    assert_null(strstr(log, "MIIEvQ"));
    assert_contains(log, "\nnext");
}

static void a_file_of_settings_keeps_its_other_lines(void **state)
{
    (void)state;
    assert_string_equal(hidden("size: 2\npassword: unknown\n", TEXTS_ARE_VALUES),
                        "size: 2\npassword: ***\n");
    assert_string_equal(hidden("kind: Secret\ndata:\n  a: YQ==\n", TEXTS_ARE_VALUES), "***");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_log_keeps_all_but_its_secrets),
        TEST(no_line_of_a_private_key_is_shown),
        TEST(a_file_of_settings_keeps_its_other_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
