/* Tests the regular expressions that match a schema's "pattern". */
#include "regex/regex.h"
#include "support/allocations.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

enum { AMPLE_WORK = 10 * 1000 * 1000 };

typedef struct {
    const char *pattern, *text;
    int64_t work;
    Answer answer;
} Trial;

static void run_trial(Pool *pool, void *context)
{
    Trial *trial = context;
    Regex *regex = regex_compile(pool, trial->pattern, strlen(trial->pattern));
    trial->answer = regex ? regex_search(regex, trial->text, strlen(trial->text), &trial->work)
                          : ANSWER_CANNOT_TELL;
}

static void assert_answer(const char *pattern, const char *text, int64_t work, Answer expected)
{
    Trial trial = {pattern, text, work};
    assert_int_equal(pool_run(run_trial, &trial, NULL), SPECDRIFT_OK);
    if (trial.answer != expected)
        fail_msg("/%.80s/ on \"%.80s\" gave %d, not %d", pattern, text, trial.answer, expected);
}

typedef struct {
    const char *pattern, *match, *mismatch;
} Case;

static void assert_cases(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_answer(cases[i].pattern, cases[i].match, AMPLE_WORK, ANSWER_YES);
        assert_answer(cases[i].pattern, cases[i].mismatch, AMPLE_WORK, ANSWER_NO);
    }
}

static void characters_and_classes(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"bc", "abcd", "b c"},
        {"^.$", "é", "\n"},
        {"^[a-cé]$", "é", "d"},
        {"^[^a-c]$", "\n", "b"},
        {"^[]a-]+$", "]-a", "b"},
        {"^[\\w-.]+$", "a-_.", "a,"},
        {"^\\d\\s\\w$", "1\t_", "1\v_"},
        {"^\\D\\S\\W$", "aéé", "1aa"},
        {"^[^\\D]$", "5", "a"},
        {"^[[:alpha:][:^print:]]+$", "aZé", "a1"},
        {"^\\x41\\x{e9}\\n\\.\\/$", "Aé\n./", "Aé\nx/"},
    };
    assert_cases(cases, COUNT_OF(cases));
}

static void anchors_groups_and_repeats(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"^a$", "a", "a\n"},
        {"\\Aa\\z", "a", "ba"},
        {"^$", "", "a"},
        {"\\bb\\B", "a bc", "a b"},
        {"^a|b$", "xb", "xa"},
        {"^(a|bc|)$", "", "b"},
        {"^(?:ab)+(?P<x>c)?(?<y>d)*$", "ababdd", "cd"},
        {"^a{2}b{1,}c{0,2}$", "aabbcc", "aabccc"},
        {"^a+?b??$", "aa", "b"},
        {"^(a*)*$", "aaa", "aab"},
        {"^a{0}$", "", "a"},
        {"^a{,2}b{01}{x$", "a{,2}b{01}{x", "aab{x"},
    };
    assert_cases(cases, COUNT_OF(cases));
    assert_answer("", "anything", AMPLE_WORK, ANSWER_YES);
}

static void the_rest_cannot_be_told(void **state)
{
    (void)state;
    static const char *const patterns[] = {
        "(?i)a",
        "(?s:.)",
        "(?=a)",
        "\\pL",
        "\\Qa\\E",
        "\\1",
        "[\\b]",
        "[[:word]]",
        "(a",
        "a)",
        "[a",
        "[a-",
        "[z-a]",
        "*",
        "a**",
        "a\\",
        "a{3,2}",
        "a{1001}",
        "\\x4",
        "\\x{110000}",
        "(?P<>a)",
        "((a{1000}){1000}){1000}",
        "((){1000}){1000}",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_answer(patterns[i], "a", AMPLE_WORK, ANSWER_CANNOT_TELL);
}

static void nesting_is_bounded(void **state)
{
    (void)state;
    enum { DEPTH = MAX_NESTING + 1 };
    char pattern[2 * DEPTH + 1] = "";
    memset(pattern, '(', DEPTH);
    memset(pattern + DEPTH, ')', DEPTH);
    assert_answer(pattern, "", AMPLE_WORK, ANSWER_CANNOT_TELL);
    pattern[2 * DEPTH - 1] = '\0';
    assert_answer(pattern + 1, "", AMPLE_WORK, ANSWER_YES);
}

static void work_is_linear_and_bounded(void **state)
{
    (void)state;
    enum { LENGTH = 10000 };
    char text[LENGTH + 1] = "";
    memset(text, 'a', LENGTH);
    assert_answer("^(a+)+b", text, 20 * LENGTH, ANSWER_NO);
    assert_answer("^(a+)+b", text, LENGTH, ANSWER_CANNOT_TELL);
}

static specdrift_status match_long_pattern(const void *text, specdrift_error *error)
{
    return pool_run(run_trial, &(Trial){"^([a-z]|\\d){1,1000}$", text, AMPLE_WORK}, error);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(match_long_pattern, "a1", false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_and_classes),     cmocka_unit_test(anchors_groups_and_repeats),
        cmocka_unit_test(the_rest_cannot_be_told),    cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(work_is_linear_and_bounded), cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
