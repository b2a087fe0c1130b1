/* A watch's stream must give the same events however it is cut. Its errors are explained too. */
#include "cluster/watch_framing.h"
#include "cluster/status_error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool record_event(const WatchEvent *event, void *log, Failure *failure)
{
    buffer_printf(log, "%d %s ", (int)event->type, event->version);
    buffer_add(log, event->object, event->length);
    if (event->type == EVENT_ERROR) {
        StatusError error = {0, event->object, event->length, "watch", "user", "[\"value\"]"};
        if (status_error_explain(&error, failure) == REPLY_OK)
            abort();
    }
    return true;
}

static char *events_of(const char *bytes, size_t size, size_t piece)
{
    Failure failure;
    Buffer log = {0};
    WatchFraming framing = {.handle = record_event, .context = &log};
    bool ok = true;
    for (size_t at = 0; ok && at < size; at += piece)
        ok = watch_framing_feed(&framing, bytes + at, size - at < piece ? size - at : piece,
                                &failure);
    buffer_add_text(&log, ok ? "ok" : "failed");
    watch_framing_free(&framing);
    return buffer_take(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *whole = events_of((const char *)data, size, size);
    char *cut = events_of((const char *)data, size, 1 + size % 7);
    if (!same_text(whole, cut))
        abort();
    free(whole);
    free(cut);
    return 0;
}
