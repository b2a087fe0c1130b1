/* Buffers a watch's bytes into lines, and reads each event's type and resourceVersion. */
#include "cluster/watch_framing.h"

#include "manifest/outline.h"

#define NOT_AN_EVENT "the server sent something that is not a watch event"

enum { MAX_EVENT_MIB = 16 };

static bool read_event_type(const char *name, WatchEventType *type)
{
    static const struct {
        const char *name;
        WatchEventType type;
    } types[] = {{"ADDED", EVENT_CHANGED},
                 {"MODIFIED", EVENT_CHANGED},
                 {"DELETED", EVENT_DELETED},
                 {"BOOKMARK", EVENT_BOOKMARK},
                 {"ERROR", EVENT_ERROR}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (same_text(name, types[i].name)) {
            *type = types[i].type;
            return true;
        }
    }
    return false;
}

static bool handle_line(WatchFraming *framing, Failure *failure)
{
    const Buffer *line = &framing->line;
    JsonScanner *scanner = &framing->scanner;
    if (strspn(line->bytes, " \t\r") == line->length)
        return true;
    if (json_scanner_read(scanner, line->bytes, line->length) != SCANNER_DONE)
        return failed(failure, NOT_AN_EVENT);

    Outline object = outline_member(outline_of(scanner), "object");
    char *type = outline_string(outline_member(outline_of(scanner), "type"));
    WatchEvent event = {0};
    bool is_event = read_event_type(type, &event.type) && outline_type(object) == '{';
    free(type);
    if (!is_event)
        return failed(failure, NOT_AN_EVENT);

    char *version =
        outline_string(outline_member(outline_member(object, "metadata"), "resourceVersion"));
    event.object = scanner->text.bytes + object.span->start;
    event.length = object.span->end - object.span->start;
    event.version = version;
    bool ok = framing->handle(&event, framing->context, failure);
    free(version);
    return ok;
}

bool watch_framing_feed(WatchFraming *framing, const char *bytes, size_t length, Failure *failure)
{
    Buffer *line = &framing->line;
    while (length) {
        const char *newline = memchr(bytes, '\n', length);
        size_t taken = newline ? (size_t)(newline - bytes) : length;
        if (line->length + taken > MAX_EVENT_MIB << 20)
            return failed(failure, "an event is over the limit of %d MiB", MAX_EVENT_MIB);
        buffer_add(line, bytes, taken);
        if (!newline)
            break;
        if (!handle_line(framing, failure))
            return false;
        line->length = 0;
        bytes += taken + 1;
        length -= taken + 1;
    }
    return true;
}

void watch_framing_free(WatchFraming *framing)
{
    buffer_free(&framing->line);
    json_scanner_free(&framing->scanner);
}
