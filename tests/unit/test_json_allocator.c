/* Tests the free lists that the program gives to jansson. */
#include "support/json_allocator.h"
#include "support/testing.h"

#include <pthread.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

/* Both are more than the lists take, so that the way past them is used too. */
enum { LARGEST = 400, BLOCKS = 20000 };

static json_malloc_t allocate;
static json_free_t release;

static void a_freed_block_is_used_again(void **state)
{
    (void)state;
    void *first = allocate(33);
    release(first);
    void *second = allocate(40);
    assert_ptr_equal(first, second);
    free(second); /* Callers release the result of json_dumps() this way. */
    release(NULL);
}

static void blocks_of_any_size_keep_their_contents(void **state)
{
    (void)state;
    static unsigned char *blocks[BLOCKS];
    static size_t sizes[BLOCKS];
    unsigned char expected[LARGEST];
    uint64_t seed = 1;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            sizes[i] = 1 + random_below(&seed, LARGEST);
            blocks[i] = memset(allocate(sizes[i]), (int)(i % 251), sizes[i]);
        }
        for (size_t i = 0; i < BLOCKS; i++) {
            assert_memory_equal(blocks[i], memset(expected, (int)(i % 251), sizes[i]), sizes[i]);
            release(blocks[i]);
        }
    }
}

#ifdef __SANITIZE_ADDRESS__
static void the_sanitizer_still_sees_overruns_and_use_after_free(void **state)
{
    (void)state;
    for (size_t size = 1; size < LARGEST; size++) {
        char *block = allocate(size);
        assert_null(__asan_region_is_poisoned(block, size));
        assert_true(__asan_address_is_poisoned(block + size));
        release(block);
        assert_true(__asan_address_is_poisoned(block));
        assert_true(__asan_address_is_poisoned(block + size - 1));
    }
}

static void *release_in_thread(void *block)
{
    release(block);
    return NULL;
}

static void a_thread_frees_its_blocks_when_it_ends(void **state)
{
    (void)state;
    void *block = allocate(40);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_in_thread, block), 0);
    pthread_join(thread, NULL);
    void *frame;
    int thread_id;
    assert_int_equal(__asan_get_free_stack(block, &frame, 1, &thread_id), 1);
}
#endif

int main(void)
{
    json_allocator_install();
    json_get_alloc_funcs(&allocate, &release);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freed_block_is_used_again),
        cmocka_unit_test(blocks_of_any_size_keep_their_contents),
#ifdef __SANITIZE_ADDRESS__
        cmocka_unit_test(the_sanitizer_still_sees_overruns_and_use_after_free),
        cmocka_unit_test(a_thread_frees_its_blocks_when_it_ends),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
