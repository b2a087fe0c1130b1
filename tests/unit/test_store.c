/* Tests adding, finding, replacing and removing objects in the store. */
#include "store/store.h"

#include <malloc.h>
#include <pthread.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef struct {
    Store *store;
    const Stored *stored;
} Putting;

static bool put_raw(const RawObject *object, void *context, Failure *failure)
{
    (void)failure;
    Putting *putting = context;
    putting->stored = store_put(putting->store, object);
    return true;
}

/* It names its owner twice, as an object may. */
static json_t *object_named(Identity name, const char *owner)
{
    return json_pack("{s:s, s:s, s:{s:s, s:s, s:s+, s:[{s:s}], s:[{s:s, s:s}, {s:s, s:s}]}, s:s++}",
                     "apiVersion", name.api_version, "kind", name.kind, "metadata", "namespace",
                     name.namespace, "name", name.name, "uid", "uid-of-", name.name,
                     "managedFields", "manager", owner, "ownerReferences", "kind", "Owner", "name",
                     owner, "kind", "Owner", "name", owner, "url", name.name, name.namespace,
                     owner);
}

static const Stored *put_named(Store *store, Identity name, const char *owner)
{
    json_t *object = object_named(name, owner);
    Putting putting = {store};
    raw_object_of(object, put_raw, &putting, &(Failure){0});
    json_decref(object);
    return putting.stored;
}

/* Empties the list. */
static void assert_names(Matches *matches, const char *expected)
{
    Buffer names = {0};
    buffer_add_text(&names, "");
    for (size_t i = 0; i < matches->count; i++)
        buffer_printf(&names, "%s/%s ", matches->items[i]->namespace, matches->items[i]->name);
    assert_string_equal(names.bytes, expected);
    buffer_free(&names);
    free(matches->items);
    *matches = (Matches){0};
}

static int fill_store(void **state)
{
    Store *store = *state = store_new();
    put_named(store, (Identity){"v1", "Service", "y", "c"}, "first");
    put_named(store, (Identity){"v1", "Service", "x", "b"}, "first");
    put_named(store, (Identity){"apps/v1", "Deployment", "x", "b"}, "second");
    put_named(store, (Identity){"serving.knative.dev/v1", "Service", "x", "b"}, "second");
    put_named(store, (Identity){"v1", "Service", "x", "a"}, "first");
    return 0;
}

static int free_store(void **state)
{
    store_free(*state);
    return 0;
}

static void an_object_is_known_by_group_and_not_by_version(void **state)
{
    const Stored *found = store_find(*state, (Identity){"apps/v2", "Deployment", "x", "b"});
    assert_non_null(found);
    assert_string_equal(found->api_version, "apps/v1");
    assert_string_equal(found->uid, "uid-of-b");
    assert_string_equal(found->owners[1].name, "second");
    assert_null(store_find(*state, (Identity){"v1", "Deployment", "x", "b"}));
    assert_null(store_find(*state, (Identity){"apps/v1", "Deployment", "", "b"}));
}

static void searches_give_the_order_of_adding(void **state)
{
    Matches matches = {0};
    store_select(*state, (Identity){"v1", "Service"}, &matches);
    assert_names(&matches, "y/c x/b x/a ");
    store_select(*state, (Identity){"v1", "Service", "x"}, &matches);
    assert_names(&matches, "x/b x/a ");
    store_select(*state, (Identity){.name = "b"}, &matches);
    assert_names(&matches, "x/b x/b x/b ");
    store_owned_by(*state, "Owner", NULL, "first", &matches);
    assert_names(&matches, "y/c x/b x/a ");
    store_owned_by(*state, "Owner", "x", "first", &matches);
    store_owned_by(*state, "Owner", "y", "first", &matches);
    store_owned_by(*state, "Other", "y", "first", &matches);
    assert_names(&matches, "x/b x/a y/c ");
}

static void replacing_and_removing_leave_no_trace(void **state)
{
    Matches matches = {0};
    put_named(*state, (Identity){"v2", "Service", "y", "c"}, "third");
    store_remove(*state, store_find(*state, (Identity){"v1", "Service", "x", "b"}));
    store_select(*state, (Identity){"v1", "Service"}, &matches);
    assert_names(&matches, "x/a y/c ");
    store_owned_by(*state, "Owner", NULL, "first", &matches);
    assert_names(&matches, "x/a ");
    store_owned_by(*state, "Owner", NULL, "third", &matches);
    assert_names(&matches, "y/c ");
}

static void assert_parses_as_put(Store *store, Identity name, const char *owner)
{
    json_t *expected = object_named(name, owner);
    const Stored *stored = store_find(store, name);
    assert_non_null(stored);
    json_t *whole = store_parse(stored, true, &(Failure){0});
    assert_true(json_equal(whole, expected));
    json_object_del(dig(expected, "metadata"), "managedFields");
    json_t *cut = store_parse(stored, false, &(Failure){0});
    assert_true(json_equal(cut, expected));
    json_decref(cut);
    json_decref(whole);
    json_decref(expected);
}

static void names_that_overlap_the_text_come_back(void **state)
{
    static const char *const words[] = {"",        "metadata",   "aaaaa",
                                        "aaaaaaa", "a\1\3aaaaa", "\",\"name"};
    size_t count = COUNT_OF(words);
    for (size_t i = 0; i < count * count * count; i++) {
        Identity name = {"v1", "Pod", words[i % count], words[i / count % count]};
        put_named(*state, name, words[i / count / count]);
        assert_parses_as_put(*state, name, words[i / count / count]);
    }
}

static void a_failure_names_the_object_and_its_place(void **state)
{
    const char *text = "{\"a\":1e999}";
    RawObject object = {"v1",
                        "Pod",
                        "n",
                        "p",
                        "",
                        .text = text,
                        .length = strlen(text),
                        .file = "f.json",
                        .position = {3, 1}};
    Failure failure;
    assert_null(store_parse(store_put(*state, &object), false, &failure));
    assert_string_equal(failure.message, "f.json:3: Pod n/p: a number is too large to be read");
}

enum { THREADS = 3, OBJECTS = 500 };

static void *put_many(void *store)
{
    for (int i = 0; i < OBJECTS; i++) {
        char name[32];
        snprintf(name, sizeof name, "name-%d", i);
        put_named(store, (Identity){"v1", i % 2 ? "Pod" : "Secret", "shared", name}, name);
    }
    return NULL;
}

static void threads_may_add_at_once(void **state)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, put_many, *state), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    Matches matches = {0};
    store_select(*state, (Identity){.namespace = "shared"}, &matches);
    assert_int_equal(matches.count, OBJECTS);
    for (size_t i = 0; i < matches.count; i++) {
        const Stored *stored = matches.items[i];
        assert_parses_as_put(*state, (Identity){"v1", stored->kind, "shared", stored->name},
                             stored->name);
    }
    free(matches.items);
}

static void come_and_go(Store *store, int from, int to)
{
    for (int i = from; i < to; i++) {
        char name[32];
        snprintf(name, sizeof name, "name-%d", i);
        store_remove(
            store, put_named(store, (Identity){"v1", i % 2 ? "Service" : name, name, name}, name));
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): ASan's own name. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t bytes_in_use(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                   : mallinfo2().uordblks;
}

static void memory_stays_flat_as_names_come_and_go(void **state)
{
    come_and_go(*state, 0, 100);
    size_t before = bytes_in_use();
    come_and_go(*state, 100, 10000);
    assert_in_range(bytes_in_use(), 1, before + 50000);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, fill_store, free_store)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(an_object_is_known_by_group_and_not_by_version),
        WITH_STORE(searches_give_the_order_of_adding),
        WITH_STORE(replacing_and_removing_leave_no_trace),
        WITH_STORE(names_that_overlap_the_text_come_back),
        WITH_STORE(a_failure_names_the_object_and_its_place),
        WITH_STORE(threads_may_add_at_once),
        WITH_STORE(memory_stays_flat_as_names_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
