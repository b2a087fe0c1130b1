#include "manifest/json_memo.h"
#include "manifest/json_text.h"
#include "support/testing.h"

#define PROBE "{\"path\":\"/health\",\"port\":8080}"

static void add_value(Buffer *text, uint64_t *seed, int depth);

/* There are few choices, so that parts repeat, and so do keys now and then. */
static void add_collection(Buffer *text, uint64_t *seed, int depth)
{
    static const char *const keys[] = {"\"a\":", "\"k:{\\\"b\\\":[\":", "\"\\\\\":", "\"a\" : "};
    bool has_keys = random_below(seed, 2);
    buffer_add_text(text, has_keys ? "{" : "[");
    for (size_t i = 0, count = random_below(seed, 4); i < count; i++) {
        buffer_add_text(text, i ? "," : "");
        buffer_add_text(text, has_keys ? keys[random_below(seed, 40) ? i : 3] : "");
        add_value(text, seed, depth + 1);
    }
    buffer_add_text(text, has_keys ? "}" : "]");
}

static void add_value(Buffer *text, uint64_t *seed, int depth)
{
    static const char *const leaves[] = {"1",  "null", "\"]}\\\"\\\\\"",
                                         "[]", PROBE,  "[[1,2,3,4,5,6,7]]"};
    if (depth < 2 || (depth < 5 && random_below(seed, 2)))
        add_collection(text, seed, depth);
    else
        buffer_add_text(text, leaves[random_below(seed, LENGTH_OF(leaves))]);
}

static char *outcome(json_t *parsed, const char *const *cause)
{
    char *text = parsed ? json_dumps(parsed, JSON_COMPACT) : xstrdup(*cause);
    json_decref(parsed);
    return text;
}

static void it_gives_what_jansson_gives_for_generated_and_damaged_text(void **state)
{
    (void)state;
    JsonMemo *memo = json_memo_new();
    uint64_t seed = 1;
    for (int round = 0; round < 4000; round++) {
        Buffer text = {0};
        add_value(&text, &seed, 0);
        if (round % 4 == 0)
            text.bytes[random_below(&seed, text.length)] = "\"\\[]{}1,"[random_below(&seed, 8)];
        const char *cause = NULL;
        char *ours = outcome(json_memo_parse(memo, text.bytes, text.length, &cause), &cause);
        char *plain =
            outcome(json_text_parse(text.bytes, text.length, LAST_KEY_WINS, &cause), &cause);
        assert_string_equal(ours, plain);
        free(ours);
        free(plain);
        buffer_free(&text);
    }
    json_memo_free(memo);
}

static void only_what_lies_below_the_members_is_shared(void **state)
{
    (void)state;
    static const char text[] = "{\"spec\":{\"probe\":" PROBE "}}";
    JsonMemo *memo = json_memo_new();
    json_t *trees[4];
    const char *cause;
    for (size_t i = 0; i < LENGTH_OF(trees); i++)
        trees[i] = kept(json_memo_parse(memo, text, strlen(text), &cause));
    json_memo_free(memo);
    assert_ptr_equal(json_at(trees[2], "spec.probe"), json_at(trees[3], "spec.probe"));
    assert_ptr_not_equal(json_at(trees[2], "spec"), json_at(trees[3], "spec"));
    assert_string_equal(text_at(trees[3], "spec.probe.path"), "/health");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_gives_what_jansson_gives_for_generated_and_damaged_text),
        TEST(only_what_lies_below_the_members_is_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
