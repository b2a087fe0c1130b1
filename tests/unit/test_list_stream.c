/* Tests splitting JSON lists into objects, when the text arrives in pieces. */
#include "manifest/list_stream.h"
#include "support/testing.h"

/* Collects each object, or the message of its failure. */
static bool collect(const RawObject *object, void *results, Failure *failure)
{
    json_t *parsed = raw_object_parse(object, true, failure);
    return json_array_append_new(results, parsed ? parsed : json_of_text(failure->message)) == 0;
}

/* Feeds the text in random pieces. NULL if the stream fails. */
static json_t *read_in_pieces(const Buffer *text, uint64_t *seed, Failure *failure)
{
    json_t *results = json_array();
    ListStream *stream = list_stream_new("", NULL, NULL, collect, results);
    size_t longest = 1 + random_below(seed, 200);
    bool read = true;
    for (size_t at = 0, length; read && at < text->length; at += length) {
        length = 1 + random_below(seed, longest);
        length = length < text->length - at ? length : text->length - at;
        /* A copy of its own lets the sanitizer see a read past the piece. */
        char *piece = memcpy(xcalloc(length, 1), text->bytes + at, length);
        read = list_stream_feed(stream, piece, length, failure);
        free(piece);
    }
    read = read && list_stream_finish(stream, failure);
    list_stream_free(stream);
    if (!read)
        json_decref(results);
    return read ? results : NULL;
}

static void add_space(Buffer *text, uint64_t *seed)
{
    static const char *const spaces[] = {"", "", "", " ", "\r\n\t", "\n         "};
    buffer_add_text(text, spaces[random_below(seed, COUNT_OF(spaces))]);
}

static void add_value(Buffer *text, uint64_t *seed, int depth);

static void add_children(Buffer *text, uint64_t *seed, int depth, bool with_keys)
{
    static const char *const keys[] = {"\"items\"", "\"metadata\"", "\"\"", "\"k:{\\\"a\\\":1}\""};
    buffer_add_text(text, with_keys ? "{" : "[");
    add_space(text, seed);
    for (size_t count = random_below(seed, 4); count > 0; count--) {
        if (with_keys) {
            buffer_add_text(text, keys[random_below(seed, COUNT_OF(keys))]);
            add_space(text, seed);
            buffer_add_text(text, ":");
        }
        add_value(text, seed, depth + 1);
        buffer_add_text(text, count > 1 ? "," : "");
    }
    buffer_add_text(text, with_keys ? "}" : "]");
}

static void add_value(Buffer *text, uint64_t *seed, int depth)
{
    static const char *const scalars[] = {"0",
                                          "-12",
                                          "1.5",
                                          "2E+1",
                                          "true",
                                          "false",
                                          "null",
                                          "\"\"",
                                          "\"\\\\\"",
                                          "\"\\u00e9\\n\\/\"",
                                          "\"some } text, ] with \\\" and \xC3\xA9 in it\""};
    add_space(text, seed);
    size_t choice = depth == 0 ? 0 : random_below(seed, 2 + (size_t)depth);
    if (choice < 2)
        add_children(text, seed, depth, choice == 0);
    else
        buffer_add_text(text, scalars[random_below(seed, COUNT_OF(scalars))]);
    add_space(text, seed);
}

static Buffer random_list(uint64_t *seed)
{
    Buffer text = {0};
    buffer_add_text(&text, "{\"items\" : [");
    for (size_t count = random_below(seed, 4); count > 0; count--) {
        add_value(&text, seed, 0);
        buffer_add_text(&text, count > 1 ? "," : "");
    }
    buffer_add_text(&text, "], \"kind\": \"List\"}");
    return text;
}

static void items_are_what_jansson_finds(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        Buffer text = random_list(&seed);
        json_t *whole = json_loads(text.bytes, 0, NULL);
        json_t *items = read_in_pieces(&text, &seed, &(Failure){0});
        if (!json_equal(items, json_object_get(whole, "items")))
            fail_msg("the items differ in %s", text.bytes);
        json_decref(items);
        json_decref(whole);
        buffer_free(&text);
    }
}

static void syntax_errors_are_those_that_jansson_finds(void **state)
{
    (void)state;
    static const char damage[] = "{}[]\",:\\ \n0-.eux\1";
    uint64_t seed = 2;
    for (int i = 0; i < 10000; i++) {
        Buffer text = random_list(&seed);
        size_t at = random_below(&seed, text.length);
        if (i % 10 == 0)
            text.length = at + 1;
        else if (!(text.bytes[at] & 0x80))
            text.bytes[at] = damage[random_below(&seed, sizeof damage - 1)];
        json_t *whole = json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL);
        json_t *items = read_in_pieces(&text, &seed, &(Failure){0});
        if (!whole != !items)
            fail_msg("only one of the two accepts %.*s", (int)text.length, text.bytes);
        json_decref(items);
        json_decref(whole);
        buffer_free(&text);
    }
}

static bool check_identity(const RawObject *object, void *calls, Failure *failure)
{
    ++*(int *)calls;
    assert_string_equal(object->api_version, "apps/v1");
    assert_string_equal(object->kind, "Deployment");
    assert_string_equal(object->namespace, "");
    assert_string_equal(object->name, "a&b");
    assert_string_equal(object->uid, "u1");
    assert_int_equal(object->owner_count, 2);
    assert_string_equal(object->owners[0].uid, "");
    assert_string_equal(object->owners[1].name, "second");
    assert_null(memchr(object->text, ' ', object->length));
    assert_int_equal(object->managed_fields_length, strlen("[{\"name\":1}]"));
    assert_memory_equal(object->text + object->managed_fields_at, "[{\"name\":1}]", 12);
    json_t *parsed = raw_object_parse(object, false, failure);
    assert_string_equal(text_at(parsed, "kind"), "Deployment");
    assert_string_equal(text_at(parsed, "metadata.uid"), "u1");
    assert_null(json_object_get(dig(parsed, "metadata"), "managedFields"));
    json_decref(parsed);
    return true;
}

#define ITEM                                                                                       \
    "{\"spec\": {\"kind\": \"X\", \"metadata\": {\"namespace\": \"x\"}}, \"metadata\": {"          \
    "\"name\": \"a\\u0026b\", \"managedFields\": [ {\"name\": 1} ], \"uid\": \"u1\", "             \
    "\"ownerReferences\": [{\"kind\": \"A\"}, null, {\"name\": \"second\"}]}}"

static bool feed(ListStream *stream, const char *text, Failure *failure)
{
    return list_stream_feed(stream, text, strlen(text), failure);
}

static void an_item_is_identified_without_parsing(void **state)
{
    (void)state;
    int calls = 0;
    Failure failure;
    ListStream *stream = list_stream_new("", "apps/v1", "Deployment", check_identity, &calls);
    assert_null(list_stream_metadata(stream));
    assert_true(feed(stream, "{\"metadata\": {\"continue\": \"a\"}, \"items\": [" ITEM, &failure));
    assert_int_equal(calls, 1);
    assert_string_equal(text_at(list_stream_metadata(stream), "continue"), "a");
    assert_true(
        feed(stream, "]} {\"items\": null, \"metadata\": {\"continue\": \"b\"}}", &failure));
    assert_string_equal(text_at(list_stream_metadata(stream), "continue"), "b");
    assert_true(list_stream_finish(stream, &failure));
    list_stream_free(stream);

    json_t *parsed = json_loads(ITEM, 0, NULL);
    json_object_set_new(parsed, "apiVersion", json_string("apps/v1"));
    json_object_set_new(parsed, "kind", json_string("Deployment"));
    assert_true(raw_object_of(parsed, check_identity, &calls, &failure));
    assert_int_equal(calls, 2);
    json_decref(parsed);
}

static void an_item_waits_for_the_kind_of_its_list(void **state)
{
    (void)state;
    int calls = 0;
    Failure failure;
    ListStream *stream = list_stream_new("f", NULL, NULL, check_identity, &calls);
    assert_true(feed(stream, "{\"apiVersion\": \"apps/v1\", \"items\": [" ITEM "]", &failure));
    assert_int_equal(calls, 0);
    assert_true(feed(stream, ", \"kind\": \"DeploymentList\"}", &failure));
    assert_int_equal(calls, 1);
    assert_false(feed(stream, "\n{\"a\": secret}", &failure));
    assert_string_equal(failure.message, "f:2: expected a value");
    list_stream_free(stream);
}

static void an_unparsable_item_from_a_server_fails_alone(void **state)
{
    (void)state;
    Buffer text = {0};
    buffer_add_text(&text, "{\"kind\":\"AList\",\"apiVersion\":\"v1\",\"items\":[{\"a\":");
    for (int i = 0; i < 18000; i++)
        buffer_add_text(&text, i < 9000 ? "[" : "]");
    buffer_add_text(&text, ",\"metadata\":{\"name\":\"deep\",\"namespace\":\"n\"}},"
                           "{\"a\":10000000000000000000},{\"\\u0000\":1},7,{\"a\":\"\\u0000\"}]}");
    json_t *results = read_in_pieces(&text, &(uint64_t){3}, &(Failure){0});
    static const char *const messages[] = {
        "A n/deep: nested deeper than the limit of 200 levels",
        "A : a number is too large to be read",
        "A : a key holds a NUL character",
        "A : the text is not a valid JSON object",
    };
    assert_int_equal(json_array_size(results), COUNT_OF(messages) + 1);
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        assert_string_equal(json_string_value(json_array_get(results, i)), messages[i]);
    assert_true(json_is_object(json_array_get(results, COUNT_OF(messages))));
    json_decref(results);
    buffer_free(&text);
}

static void endless_white_space_is_refused(void **state)
{
    (void)state;
    char spaces[4096];
    memset(spaces, ' ', sizeof spaces);
    Failure failure;
    ListStream *stream = list_stream_new("", NULL, NULL, collect, NULL);
    assert_true(feed(stream, "{\"items\":[{", &failure));
    for (int i = 0; i < 20000 && list_stream_feed(stream, spaces, sizeof spaces, &failure); i++)
        continue;
    assert_false(list_stream_finish(stream, &failure));
    assert_non_null(strstr(failure.message, "limit of 64 MiB"));
    list_stream_free(stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_are_what_jansson_finds),
        cmocka_unit_test(syntax_errors_are_those_that_jansson_finds),
        cmocka_unit_test(an_item_is_identified_without_parsing),
        cmocka_unit_test(an_item_waits_for_the_kind_of_its_list),
        cmocka_unit_test(an_unparsable_item_from_a_server_fails_alone),
        cmocka_unit_test(endless_white_space_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
