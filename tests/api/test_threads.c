/* Threads may share a spec. `make test-threads` runs this under ThreadSanitizer. */
#include "support/testing.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 20 };

typedef struct {
    const specdrift_spec *spec;
    const Pair *pairs;
    pthread_t thread;
    size_t passed;
    size_t failed;
} Worker;

/* Only the spec is shared: jansson reads a value's reference count without an atomic. */
static bool passes(const specdrift_spec *spec, const Pair *pair)
{
    json_t *resource = json_deep_copy(pair->resource);
    json_t *objects = json_deep_copy(pair->objects);
    json_t *expectation = json_deep_copy(pair->expectation);
    json_t *outcome;
    specdrift_fixture_run(&outcome, spec, resource, objects, expectation, NULL);
    bool passed = outcome && !json_array_size(dig(outcome, "failures"));
    json_decref(outcome);
    json_decref(expectation);
    json_decref(objects);
    json_decref(resource);
    return passed;
}

static void *work(void *context)
{
    Worker *worker = context;
    const char *name = text_at(specdrift_spec_document(worker->spec), "name");
    for (int round = 0; round < ROUNDS; round++)
        for (const Pair *pair = worker->pairs; pair->folder; pair++)
            if (same_text(pair->spec_name, name))
                ++*(passes(worker->spec, pair) ? &worker->passed : &worker->failed);
    return NULL;
}

static void eight_threads_share_one_spec(void **state)
{
    (void)state;
    const Pair *pairs = fixture_pairs();
    specdrift_spec *spec;
    Worker workers[THREADS];
    assert_int_equal(specdrift_spec_builtin(&spec, "devfile", NULL), SPECDRIFT_OK);
    for (Worker *worker = workers; worker < workers + THREADS; worker++) {
        *worker = (Worker){spec, pairs};
        assert_int_equal(pthread_create(&worker->thread, NULL, work, worker), 0);
    }
    for (Worker *worker = workers; worker < workers + THREADS; worker++) {
        pthread_join(worker->thread, NULL);
        assert_true(worker->passed >= ROUNDS);
        assert_int_equal(worker->failed, 0);
    }
    specdrift_spec_free(spec);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(eight_threads_share_one_spec)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
