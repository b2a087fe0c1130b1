/* Cutting a watch's stream into events. */
#include "cluster/watch_framing.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool record_event(const WatchEvent *event, void *log, Failure *failure)
{
    static const char *const names[] = {"changed", "deleted", "bookmark", "error"};
    (void)failure;
    buffer_printf(log, "%s@%s %.*s\n", names[event->type], event->version, (int)event->length,
                  event->object);
    return true;
}

/* The events in a stream, then the failure if there is one. */
static char *events_of(const char *stream, size_t piece)
{
    Failure failure;
    Buffer log = {0};
    WatchFraming framing = {.handle = record_event, .context = &log};
    bool ok = true;
    for (; ok && *stream; stream += strnlen(stream, piece))
        ok = watch_framing_feed(&framing, stream, strnlen(stream, piece), &failure);
    if (!ok)
        buffer_add_text(&log, failure.message);
    watch_framing_free(&framing);
    return buffer_take(&log);
}

static void assert_events(const char *stream, const char *expected)
{
    for (size_t piece = 1; piece <= strlen(stream); piece++) {
        char *events = events_of(stream, piece);
        assert_string_equal(events, expected);
        free(events);
    }
}

static void pieces_may_end_anywhere(void **state)
{
    (void)state;
    assert_events("{\"type\":\"ADDED\",\"object\":{\"metadata\":{\"resourceVersion\":\"1\"}}}\n\n"
                  " { \"object\": {}, \"type\": \"DELETED\" }\r\n"
                  "{\"type\":\"BOOKMARK\",\"object\":{}}\n"
                  "{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n"
                  "{\"type\":\"MODIFIED\",\"obj",
                  "changed@1 {\"metadata\":{\"resourceVersion\":\"1\"}}\n"
                  "deleted@ {}\nbookmark@ {}\nerror@ {\"code\":410}\n");
}

static void only_the_objects_own_version_counts(void **state)
{
#define OBJECT                                                                                     \
    "{\"a\":\"\\\"},\\\\\",\"n\":1e999,\"spec\":{\"metadata\":{\"resourceVersion\":\"1\"}},"       \
    "\"metadata\":{\"labels\":{\"resourceVersion\":\"2\"},\"resourceVersion\":\"3\"}}"
    (void)state;
    assert_events("{\"type\":\"MODIFIED\",\"object\":" OBJECT "}\n", "changed@3 " OBJECT "\n");
}

static void other_text_is_refused(void **state)
{
    static const char *const lines[] = {"<html>\n", "[]\n", "{\"type\":\"ADDED\"}\n",
                                        "{\"type\":\"ADDED\",\"object\":1}\n",
                                        "{\"type\":\"NEW\",\"object\":{}}\n"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_events(lines[i], "the server sent something that is not a watch event");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_may_end_anywhere),
        cmocka_unit_test(only_the_objects_own_version_counts),
        cmocka_unit_test(other_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
