#include "cluster/watch_framing.h"

/* Some JSON text. An absent value is empty. */
typedef struct {
    const char *start;
    const char *end;
} Span;

static size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static Span span_trimmed(const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (Span){start, end};
}

static bool span_is_string(Span span, const char *text)
{
    size_t length = strlen(text);
    return span_length(span) == length + 2 && *span.start == '"' && span.end[-1] == '"' &&
           memcmp(span.start + 1, text, length) == 0;
}

static bool span_is_object(Span span)
{
    return span_length(span) >= 2 && *span.start == '{' && span.end[-1] == '}';
}

/* The first `separator` outside of any string or bracket; else the end. */
static const char *find_separator(const char *at, const char *end, char separator)
{
    long depth = 0;
    for (bool in_string = false; at < end; at++) {
        if (in_string && *at == '\\' && at + 1 < end)
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && depth == 0 && *at == separator)
            break;
        else if (!in_string)
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    return at;
}

static Span span_member(Span object, const char *key)
{
    const char *end = span_is_object(object) ? object.end - 1 : object.start;
    for (const char *before = object.start; before < end;) {
        const char *colon = find_separator(before + 1, end, ':');
        if (colon == end)
            break;
        const char *comma = find_separator(colon + 1, end, ',');
        if (span_is_string(span_trimmed(before + 1, colon), key))
            return span_trimmed(colon + 1, comma);
        before = comma;
    }
    return (Span){object.end, object.end};
}

static bool read_event_type(Span name, WatchEventType *type)
{
    static const struct {
        const char *name;
        WatchEventType type;
    } types[] = {{"ADDED", EVENT_CHANGED},
                 {"MODIFIED", EVENT_CHANGED},
                 {"DELETED", EVENT_DELETED},
                 {"BOOKMARK", EVENT_BOOKMARK},
                 {"ERROR", EVENT_ERROR}};
    for (size_t i = 0; i < LENGTH_OF(types); i++) {
        if (span_is_string(name, types[i].name)) {
            *type = types[i].type;
            return true;
        }
    }
    return false;
}

static bool handle_line(const WatchFraming *framing, Span line, Failure *failure)
{
    if (!span_length(line))
        return true;
    Span object = span_member(line, "object");
    WatchEvent event = {.object = object.start, .length = span_length(object)};
    if (!read_event_type(span_member(line, "type"), &event.type) || !span_is_object(object))
        return failed(failure, "the server sent something that is not a watch event");

    Span quoted = span_member(span_member(object, "metadata"), "resourceVersion");
    json_t *version = json_loadb(quoted.start, span_length(quoted), JSON_DECODE_ANY, NULL);
    event.version = json_is_string(version) ? json_string_value(version) : "";
    bool ok = framing->handle(&event, framing->context, failure);
    json_decref(version);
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
        Span whole = span_trimmed(line->bytes, line->bytes + line->length);
        line->length = 0;
        if (!handle_line(framing, whole, failure))
            return false;
        bytes += taken + 1;
        length -= taken + 1;
    }
    return true;
}
