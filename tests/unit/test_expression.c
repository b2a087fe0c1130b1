/* Where the language goes beyond CEL. tests/cel holds the rest against cel-go. */
#include "expression/expr.h"
#include "support/testing.h"

static Value compute_spec(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    return value_from_json(eval->pool, eval->host, trace_root(eval->pool, NULL));
}

static json_t *evaluate_job(Pool *pool, const void *text)
{
    Definition spec = {.name = "spec", .compute = compute_spec};
    const Expr *expr = expr_parse(&(Scope){pool, &spec, 1}, text, "");
    Eval eval = {.pool = pool,
                 .host = yaml("{no_: false, nil: null, empty: {}, text: '', list: [3, 1]}")};
    eval_reset(&eval, 1);
    Value value = eval_expr(&eval, expr, NULL);
    if (value.kind == VALUE_ERROR)
        value_raise(pool, value);
    if (value.kind == VALUE_TEXT)
        return new_text(pool, format_text(pool, "'%s'", value.text));
    value = value_as_text(pool, value);
    return new_text(pool, value.kind == VALUE_TEXT ? value.text : value_kind_name(value));
}

static const char *evaluate(const char *text)
{
    json_t *result;
    specdrift_error error;
    if (pool_run_json(&result, evaluate_job, text, &error))
        return kept_text(xprintf("error at %d: %s", error.offset, error.message));
    return json_string_value(kept(result));
}

static void check_cases(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!starts_with(evaluate(cases[i][0]), cases[i][1]))
            fail_msg("%s gives %s", cases[i][0], evaluate(cases[i][0]));
}

static void absent_fields_are_null_and_null_is_harmless(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"spec.a.b[0].c['d']", "null"},
        {"spec.list[2]", "null"},
        {"!spec.a", "true"},
        {"spec.a ? 1 : 2", "2"},
        {"spec.a || spec.nil", "false"},
        {"spec.a == false", "false"},
        {"spec.a != 0", "true"},
        {"spec.a < 1 || spec.a >= 1", "false"},
        {"spec.a + 1", "null"},
        {"-spec.a", "null"},
        {"'x' + spec.a", "'x'"},
        {"size(spec.a + [1])", "1"},
        {"size(spec.a)", "0"},
        {"1 in spec.a", "false"},
        {"spec.a.all(x, false)", "true"},
        {"spec.a.startsWith('x')", "false"},
        {"[spec.a, 'b'].join('-')", "'-b'"},
        {"string(spec.a)", "''"},
        {"int(spec.a)", "null"},
        {"last(spec.a)", "null"},
        {"has(spec.nil) && has(spec.no_) && has(spec.empty)", "true"},
        {"has(spec.a.b)", "false"},
        {"first(spec.a, spec.nil, spec.text, spec.no_, 1)", "false"},
        {"first(0, 1)", "0"},
        {"first(spec.empty, 1)", "a map"},
        {"first(spec.text)", "null"},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void unknowns_spread_unless_the_answer_is_settled(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"unknown('r').a + 1", "an unknown"},
        {"unknown('r') && false", "false"},
        {"unknown('r') || true", "true"},
        {"unknown('r') || false", "an unknown"},
        {"unknown('r') ? 1 : 1", "an unknown"},
        {"first(1, unknown('r'))", "1"},
        {"first(unknown('r'), 1)", "an unknown"},
        {"[unknown('r')] == [1]", "an unknown"},
        {"[unknown('r'), 1].exists(x, x == 1)", "true"},
        {"[unknown('r')].filter(x, x)", "an unknown"},
        {"has(unknown('r').a)", "an unknown"},
        {"any() + 'x'", "any value"},
        {"1 / 0 == 1 && false", "false"},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void functions_give_their_values(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"goDuration('90s')", "'1m30s'"},
        {"goDuration('1500ms')", "'1.5s'"},
        {"goDuration('2h')", "'2h0m0s'"},
        {"goDuration(spec.a)", "'0s'"},
        {"goDuration('-0.5ms')", "'-500\u00b5s'"},
        {"goDuration('1ms1ns')", "'1.000001ms'"},
        {"goDuration('5')", "error"},
        {"any([1])", "error"},
        {"[1, 2][1.0] == 2 && -(1.5) < 0.0 && -spec.a == null", "true"},
        {"[1, 2]['a']", "error"},
        {"'ab'[0]", "error"},
        {"[1 / 0]", "error"},
        {"{1: 2}", "error"},
        {"{'a': 1 / 0}", "error"},
        {"!1", "error"},
        {"-'a'", "error"},
        {"goDuration('9999999h')", "error"},
        {"quantity('1Ki') == 1024 && quantity(2) > quantity('1500m')", "true"},
        {"quantity('1K')", "error"},
        {"'h\\u00e9llo'.substring(1, 99)", "'\u00e9llo'"},
        {"'h\\u00e9'.split('').join('|').upperAscii()", "'H|\u00e9'"},
        {"size('h\\u00e9')", "2"},
        {"spec.list.sort()[0] * 10 + last(spec.list.sort())", "13"},
        {"size([1, 1.0, 'a', 'a'].distinct())", "2"},
        {"7 / 2 * 2 + 7 % 2 - -1", "8"},
        {"string(1.5 * 2.0 - 0.5 / 2.0)", "'2.75'"},
        {"int('-12') + int(2.9)", "-10"},
        {"{'a': 1}.map(k, k + 'x')[0]", "'ax'"},
        {"'a' in {'a': null} && 'b' <= 'b'", "true"},
        {"'abc'.endsWith('bc') && !'c'.endsWith('bc')", "true"},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void faults_are_reported_where_they_are(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1 +", "error at 3: expected a value"},
        {"1 2", "error at 2: expected an operator"},
        {" 'a", "error at 1: this string is not closed"},
        {"'\\q'", "error at 2: unknown escape"},
        {"frist(1)", "error at 0: unknown name \"frist\" (did you mean \"first\"?)"},
        {"size(1, 2)", "error at 0: \"size\" does not take"},
        {"'a'.relace('a', 'b')", "error at 4: unknown name \"relace\" (did you mean \"replace\"?)"},
        {"lowerAscii('A')", "error at 0: write it as value.lowerAscii(...)"},
        {"false && 'a'.matches('(')", "error at 21: the pattern is malformed"},
        {"'a'.matches('(' + '')", "error"},
        {"url('example.com').getHost()", "error"},
        {"has(spec)", "error at 0: has() takes"},
        {"99999999999999999999", "error at 0: this is not a decimal"},
        {"9223372036854775807 + 1", "error"},
        {"1 + 1.0", "error"},
        {"[1, 'a'].sort()", "error"},
        {"spec.list.a", "error at -1: list: expected a map, found a list"},
    };
    check_cases(cases, COUNT_OF(cases));
}

static const char *repeated(const char *before, const char *middle, const char *after, int times)
{
    Buffer text = {0};
    for (int i = 0; i < 2 * times + 1; i++)
        buffer_add_text(&text, i < times ? before : i == times ? middle : after);
    return kept_text(buffer_take(&text));
}

static void depth_and_cost_have_limits(void **state)
{
    (void)state;
    assert_string_equal(evaluate(repeated("(", "1", ")", 50)), "1");
    assert_contains(evaluate(repeated("(", "1", ")", 100000)), "more than 64 levels deep");
    assert_contains(evaluate(repeated("!", "true", "", 100000)), "more than 64 levels deep");
    assert_contains(evaluate(repeated("", "1", "+1", 100000)), "more than 64 levels deep");
    assert_contains(evaluate(repeated("[1,2,3,4,5,6,7,8].all(x, ", "true", ")", 20)), "the limit");
    assert_contains(evaluate(repeated("", "['xxxxxxxx']", ".map(x, x+x+x+x)", 30)), "the limit");
    assert_contains(evaluate(repeated("", "[1]", ".map(x, [x,x,x,x,x,x,x,x])", 25)), "the limit");
}

static void urls_come_apart_as_in_kubernetes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"url('HTTPS://u:p@ss@example.com:8443/a?b#c').getScheme()", "'https'"},
        {"url('https://u:p@ss@example.com:8443/a?b#c').getHost()", "'example.com:8443'"},
        {"url('https://example.com:8443?a=b/c').getHostname()", "'example.com'"},
        {"url('https://example.com:8443').getPort()", "'8443'"},
        {"url('https://example.com').getPort()", "''"},
        {"url('https://[::1]:80/').getHost()", "'[::1]:80'"},
        {"url('https://[::1]/').getHostname()", "'::1'"},
        {"url('/path').getHost() + url('/path').getScheme()", "''"},
        {"isURL('https://example.com') && isURL('/path')", "true"},
        {"['', '../a', 'https://a:b:c/', 'http://[::1', 'http://a b'].exists(u, isURL(u))",
         "false"},
        {"isURL(spec.absent)", "false"},
    };
    check_cases(cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(absent_fields_are_null_and_null_is_harmless),
        TEST(unknowns_spread_unless_the_answer_is_settled),
        TEST(functions_give_their_values),
        TEST(urls_come_apart_as_in_kubernetes),
        TEST(faults_are_reported_where_they_are),
        TEST(depth_and_cost_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
