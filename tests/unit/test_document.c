/* Tests reading, writing and locating values in single YAML and JSON documents. */
#include "manifest/document.h"
#include "support/testing.h"

#include <unistd.h>

static json_t *parse(const char *text, RepeatedKeys repeats, Failure *failure)
{
    return document_parse("doc", text, strlen(text), repeats, failure);
}

static void assert_reads(const char *text, const char *expected)
{
    Failure failure = {0};
    json_t *json = parse(text, LAST_KEY_WINS, &failure);
    assert_string_equal(failure.message, "");
    char *actual = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    assert_string_equal(actual, expected);
    free(actual);
    json_decref(json);
}

static void assert_fails(const char *text, const char *where, const char *cause)
{
    Failure failure;
    assert_null(parse(text, REPEATED_KEY_FAILS, &failure));
    if (!starts_with(failure.message, where) || !strstr(failure.message, cause))
        fail_msg("expected %s and \"%s\" in: %s", where, cause, failure.message);
}

static void scalars_mean_what_they_do_to_kubectl(void **state)
{
    (void)state;
    assert_reads("[y, Off, TRUE, yEs, 'no', ~, Null, nULL]",
                 "[true,false,true,\"yEs\",\"no\",null,null,\"nULL\"]");
    assert_reads("[0755, 0o17, -0xff, 0b11, 1_024, +7, 098, -9223372036854775808]",
                 "[493,15,-255,3,1024,7,98,-9223372036854775808]");
    assert_reads("[2.0, 3., 2e2, 1.50, .25, 10000000000000000000]", "[2,3,200,1.5,0.25,1e19]");
    assert_reads(
        "[1.2.3, 2e999, 0x, 0b2, _5, nan, 2024-01-31, +, 64Mi]",
        "[\"1.2.3\",\"2e999\",\"0x\",\"0b2\",\"_5\",\"nan\",\"2024-01-31\",\"+\",\"64Mi\"]");
    assert_reads("[!!str no, !!int '7', !!null '', !!binary b2s=, !mine 3]",
                 "[\"no\",7,null,\"ok\",\"3\"]");
    assert_reads("{off: 1, 0x20: 2, 0.1: 3}", "{\"false\":1,\"32\":2,\"0.1\":3}");
    assert_fails("a: -.INF", "doc:1:4:", "infinite");
    assert_fails("a: !!int x", "doc:1:4:", "tag");
    assert_fails("a: 1\nnull: 2", "doc:2:1:", "key");
}

static void a_merge_applies_where_it_stands(void **state)
{
    (void)state;
    assert_reads("[&a {k: 1}, &b {k: 2}, {k: 0, <<: *a}, {<<: *a, k: 0}, {<<: [*b, *a]}]",
                 "[{\"k\":1},{\"k\":2},{\"k\":1},{\"k\":0},{\"k\":2}]");
    assert_reads("{'<<': 1}", "{\"<<\":1}");
    assert_fails("<<: 1", "doc:1:1:", "merge");
    assert_fails("a: &x {b: *x}", "doc:1:11:", "own anchor");
    assert_fails("a: *.example.com", "doc:1:", "alias");
}

static void a_repeated_key_wins_or_fails(void **state)
{
    (void)state;
    assert_reads("a: 1\nb: 2\na: 3", "{\"a\":3,\"b\":2}");
    assert_fails("a: 1\nb: 2\na: 3", "doc:3:1:", "repeated");
    assert_fails("{\"a\": 1,\n \"a\": 2}", "doc:2:2:", "repeated");
    json_t *overridden = parse("{<<: {a: 1}, a: 2}", REPEATED_KEY_FAILS, &(Failure){0});
    assert_int_equal(json_integer_value(dig(overridden, "a")), 2);
    json_decref(overridden);
}

static void a_file_holds_at_most_one_document(void **state)
{
    (void)state;
    assert_reads("", "null");
    assert_reads("# nothing\n---\n", "null");
    assert_reads("---\n---\na: |\n  end", "{\"a\":\"end\\n\"}");
    assert_reads("{\"a\": \"\\ud83d\\ude00\\u0000\"}", "{\"a\":\"\xF0\x9F\x98\x80\\u0000\"}");
    assert_reads("a: caf\xE9", "{\"a\":\"caf\xEF\xBF\xBD\"}");
    assert_fails("a: 1\n---\nb: 2", "doc:3:1:", "second document");
    Failure failure;
    assert_null(document_load("tests/no-such-file", LAST_KEY_WINS, &failure));
    assert_true(starts_with(failure.message, "tests/no-such-file: cannot read it"));
}

static json_t *awkward_string(uint64_t *seed)
{
    static const char *const pieces[] = {
        "no", "1",  "0x1f", "e3", ".",    "~",    " ",        "\n",       "\n",
        "\t", "\r", ": ",   "#",  "- ",   "---",  "...",      "<<",       "'",
        "\"", "\\", "*",    "{",  ".inf", "text", "\xC3\xA9", "\xC2\x85", "\xEF\xBB\xBF"};
    Buffer text = {0};
    buffer_add_text(&text, "");
    for (size_t count = random_below(seed, 4); count > 0; count--)
        buffer_add_text(&text, pieces[random_below(seed, COUNT_OF(pieces))]);
    json_t *string = json_string(text.bytes);
    buffer_free(&text);
    return string;
}

static json_t *awkward_value(uint64_t *seed, int depth)
{
    size_t choice = random_below(seed, depth < 3 ? 6 : 3);
    if (choice == 0)
        return json_pack("[n, b, i, f, f, s#]", 1, -3, 0.1, 1e-30, "a\0b", 3);
    if (choice < 3)
        return awkward_string(seed);
    json_t *collection = choice == 3 ? json_array() : json_object();
    for (size_t count = random_below(seed, 4); count > 0; count--) {
        json_t *key = awkward_string(seed);
        if (json_is_array(collection))
            json_array_append_new(collection, awkward_value(seed, depth + 1));
        else
            json_object_set_new(collection, json_string_value(key), awkward_value(seed, depth + 1));
        json_decref(key);
    }
    return collection;
}

static char *written(const json_t *json)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    document_write(out, json);
    fclose(out);
    return text;
}

static void what_is_written_reads_back(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        json_t *value = awkward_value(&seed, 0);
        char *text = written(value);
        json_t *read = parse(text, REPEATED_KEY_FAILS, &(Failure){0});
        if (!json_equal(value, read))
            fail_msg("this reads back differently:\n%s", text);
        json_decref(read);
        json_decref(value);
        free(text);
    }
}

static void writing_is_in_block_style(void **state)
{
    (void)state;
    json_t *json = json_pack("{s:[{s:s, s:s}], s:s, s:{}}", "env", "name", "A", "value", "true",
                             "file", "one\ntwo\n", "status");
    char *text = written(json);
    assert_string_equal(text,
                        "env:\n- name: A\n  value: \"true\"\nfile: |\n  one\n  two\nstatus: {}\n");
    free(text);
    json_decref(json);
}

static void assert_located(const char *text, Position start, const char *pointer, int offset,
                           Position expected)
{
    char path[] = "/tmp/specdrift-test-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    Position found = document_locate(path, start, pointer, offset);
    unlink(path);
    assert_int_equal(found.line, expected.line);
    assert_int_equal(found.column, expected.column);
}

static void pointers_lead_to_positions(void **state)
{
    (void)state;
    const char *text = "# note\na/b: 'x + y'\nitems:\n- k: 1\n  text: >\n    one\n    two\n- k: 2\n"
                       "---\nk: 3\n";
    Position first = {0, 0};
    assert_located(text, first, "/a~1b", -1, (Position){2, 1});
    assert_located(text, first, "/a~1b", 4, (Position){2, 11});
    assert_located(text, first, "/items/1/k", -1, (Position){8, 3});
    assert_located(text, first, "/items/0/text", 5, (Position){7, 6});
    assert_located(text, first, "/items/7/k", -1, (Position){3, 1});
    assert_located(text, (Position){4, 3}, "/text", -1, (Position){5, 3});
    assert_located(text, (Position){10, 1}, "/k", -1, (Position){10, 1});
    assert_located("{\"a\":1} {\"a\":2,\"b\":3}", (Position){1, 9}, "/b", -1, (Position){1, 16});
    assert_int_equal(document_locate("tests/no-such-file", (Position){7, 1}, "/a", -1).line, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_mean_what_they_do_to_kubectl),
        cmocka_unit_test(a_merge_applies_where_it_stands),
        cmocka_unit_test(a_repeated_key_wins_or_fails),
        cmocka_unit_test(a_file_holds_at_most_one_document),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(writing_is_in_block_style),
        cmocka_unit_test(pointers_lead_to_positions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
