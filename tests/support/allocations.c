/* Gives jansson an allocator that fails on demand and counts blocks, to find leaks. */
#include "support/allocations.h"

#include "support/testing.h"

static struct {
    long until_failure;
    bool stays_out;
    bool has_failed;
    long outstanding;
} memory;

static void *failing_malloc(size_t size)
{
    if (memory.until_failure-- == 0 || (memory.has_failed && memory.stays_out)) {
        memory.has_failed = true;
        return NULL;
    }
    memory.outstanding++;
    return malloc(size);
}

static void counting_free(void *block)
{
    memory.outstanding -= block != NULL;
    free(block);
}

void fail_each_allocation(Attempt attempt, const void *context, bool stays_out)
{
    for (long allocation = 0;; allocation++) {
        specdrift_error error;
        memory.until_failure = allocation;
        memory.stays_out = stays_out;
        memory.has_failed = false;
        json_set_alloc_funcs(failing_malloc, counting_free);
        specdrift_status status = attempt(context, &error);
        json_set_alloc_funcs(malloc, free);
        assert_int_equal(memory.outstanding, 0);
        assert_int_equal(status, memory.has_failed ? SPECDRIFT_NO_MEMORY : SPECDRIFT_OK);
        if (!memory.has_failed) {
            assert_true(allocation > 0);
            return;
        }
        assert_string_equal(error.message, "out of memory");
    }
}
