/* Tests how a server's errors are classified, and that their messages quote no value. */
#include "cluster/redaction.h"
#include "cluster/status_error.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define STATUS(message) "{\"kind\":\"Status\",\"message\":\"" message "\"}"

static void values_are_taken_out(void **state)
{
    static const char *const cases[][2] = {
        {"Invalid value: \"a\\\": b\": too odd", "Invalid value: too odd"},
        {"Invalid value: v1.Selector{A: \"}\", B: []string(nil)}: immutable",
         "Invalid value: immutable"},
        {"Invalid value: -1: must be positive", "Invalid value: must be positive"},
        {"Duplicate value: \"a\"", "Duplicate value"},
        {"Unsupported value: \"a\": supported values: \"b\", \"c\"",
         "Unsupported value: supported values: \"b\", \"c\""},
        {"Invalid value: \"{}\": unknown field \"spec.x\"",
         "Invalid value: unknown field \"spec.x\""},
        {"cannot parse \"a\" as a time", "cannot parse ... as a time"},
        {"Forbidden: immutable\n-a\n+b", "Forbidden: immutable"},
        {"no good: map[a:b]", "no good: ..."},
        {"no good: &Env{Value:a}", "no good: &Env..."},
        {"cannot add hunter2 to hunter22", "cannot add ... to hunter22"},
    };
    (void)state;
    json_t *patch = json_pack("[{s:s, s:{s:s}}]", "op", "add", "value", "key", "hunter2");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer cause = {0};
        buffer_add_redacted(&cause, cases[i][0], patch);
        assert_string_equal(cause.bytes, cases[i][1]);
        buffer_free(&cause);
    }
    json_decref(patch);
}

static void each_error_has_its_reply(void **state)
{
    static const struct {
        long code;
        const char *body;
        const char *patch;
        Reply reply;
        const char *words;
    } cases[] = {
        {403, "<html>hunter2", "[]", REPLY_FORBIDDEN, "user \"me\" needs the right to act"},
        {403, STATUS("hunter2"), NULL, REPLY_FORBIDDEN, "user \"me\""},
        {422, STATUS("admission webhook \\\"w\\\" denied the request: hunter2"), "[]",
         REPLY_REFUSED, "admission webhook \"w\" denied it"},
        {422,
         STATUS("pods \\\"p\\\" is forbidden: ValidatingAdmissionPolicy 'v' with binding 'b' "
                "denied request: hunter2"),
         "[]", REPLY_REFUSED, "Policy 'v'"},
        {413, STATUS("limit is 3145728"), "[]", REPLY_REFUSED, "413: limit is"},
        {502, "{\"message\":\"hunter2\"}", NULL, REPLY_FAILED, "502"},
        {0, "{\"kind\":\"Status\",\"code\":500}", NULL, REPLY_FAILED, "500"},
        {504,
         "{\"kind\":\"Status\",\"details\":{\"causes\":[{\"reason\":\"ResourceVersionTooLarge\"}]}"
         "}",
         NULL, REPLY_STALE, "504"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Failure failure;
        StatusError error = {cases[i].code, cases[i].body, strlen(cases[i].body),
                             "act",         "me",          cases[i].patch};
        assert_int_equal(status_error_explain(&error, &failure), cases[i].reply);
        if (!strstr(failure.message, cases[i].words) || strstr(failure.message, "hunter2"))
            fail_msg("wanted \"%s\", got \"%s\"", cases[i].words, failure.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_taken_out),
        cmocka_unit_test(each_error_has_its_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
