/* Turns documents and list items into objects for the handler, and reports faults in them. */
#include "manifest/object_sink.h"

#include "manifest/validate.h"

/* These limits stop the reading of endless input that yields no object. */
enum {
    MAX_WAITING_SIZE = 64 * MIB,
    MAX_VALUES_WITHOUT_OBJECT = 100000,
    MAX_RECENT_COMPLAINTS = 100
};

#define TOO_MUCH_WAITING                                                                           \
    "more than the limit of 64 MiB of items have no kind; put the list's kind before its items"
#define TOO_MANY_WITHOUT_OBJECT                                                                    \
    "more than the limit of 100000 documents or items in a row gave no object"
#define TOO_MANY_COMPLAINTS "reached the limit of 100 faults in a row; the rest was not read"

/* In the buffer of waiting items, this header comes before the text of each item. */
typedef struct {
    Position position;
    size_t length;
} WaitingItem;

static bool is_from_server(const ObjectSink *sink)
{
    return !*sink->file && !sink->reader.complain;
}

static void describe(const ObjectSink *sink, Position position, const char *cause, Failure *failure)
{
    if (is_from_server(sink))
        failed(failure, "cannot read the server's JSON: %s", cause);
    else
        failed(failure, "%s:%d: %s", sink->file, position.line, cause);
}

void sink_stop(ObjectSink *sink, Position position, const char *cause)
{
    if (!sink->stopped)
        describe(sink, position, cause, &sink->failure);
    sink->stopped = true;
}

void sink_complain(ObjectSink *sink, const Fault *fault)
{
    if (sink->stopped || !sink->reader.complain) {
        sink_stop(sink, fault->position, fault->cause);
        return;
    }
    Failure failure;
    describe(sink, fault->position, fault->cause, &failure);
    sink->reader.complain(failure.message, sink->reader.context);
    sink->complaints++;
    if (++sink->recent_complaints == MAX_RECENT_COMPLAINTS)
        sink_stop(sink, fault->position, TOO_MANY_COMPLAINTS);
}

static void count_value_without_object(ObjectSink *sink, Position position)
{
    if (++sink->values_without_object > MAX_VALUES_WITHOUT_OBJECT)
        sink_stop(sink, position, TOO_MANY_WITHOUT_OBJECT);
}

static void pass_over_unnamed(const ObjectSink *sink, const RawObject *object)
{
    Failure note;
    failed(&note, "%s:%d: the %s has only a generateName, so no live object can be matched with it",
           sink->file, object->position.line, object->kind);
    sink->reader.pass_over(note.message, object, sink->reader.context);
}

/*
 * Pass an object to the handler. One from a server is not validated here, so that a bad item does
 * not fail the whole list; it fails alone when it is parsed.
 */
static void hand_over(ObjectSink *sink, const JsonScanner *scanner, const RawObject *object)
{
    if (sink->stopped || ++sink->outcomes <= sink->outcomes_to_skip)
        return;
    Fault fault = {0};
    Outline root = outline_of(scanner);
    bool is_unnamed = sink->reader.pass_over && has_only_generate_name(root, object);
    if (!is_unnamed && !is_from_server(sink) && !validate_object(root, object, &fault)) {
        sink_complain(sink, &fault);
        return;
    }
    sink->objects++;
    sink->latest = object->position;
    sink->values_without_object = sink->recent_complaints = 0;
    if (is_unnamed)
        pass_over_unnamed(sink, object);
    else if (!sink->reader.handle(object, sink->reader.context, &sink->failure))
        sink->stopped = sink->refused = true;
}

static const char *first_given(const char *own, const char *inherited, const char *fallback)
{
    if (*own)
        return own;
    if (inherited && *inherited)
        return inherited;
    return fallback ? fallback : "";
}

static ScannedObject identify(const ObjectSink *sink, const JsonScanner *scanner, Position position)
{
    ScannedObject identity = scanned_object_read(scanner);
    RawObject *object = &identity.object;
    object->api_version =
        first_given(object->api_version, sink->inherited_api_version, sink->default_api_version);
    object->kind = first_given(object->kind, sink->inherited_kind, sink->default_kind);
    object->file = sink->file;
    object->position = position;
    return identity;
}

static void deliver(ObjectSink *sink, const JsonScanner *scanner, Position position)
{
    ScannedObject identity = identify(sink, scanner, position);
    hand_over(sink, scanner, &identity.object);
    scanned_object_free(&identity);
}

static void make_wait(ObjectSink *sink, const RawObject *object)
{
    WaitingItem item = {object->position, object->length};
    buffer_add(&sink->waiting, (const char *)&item, sizeof item);
    buffer_add(&sink->waiting, object->text, object->length);
    if (sink->waiting.length > MAX_WAITING_SIZE)
        sink_stop(sink, object->position, TOO_MUCH_WAITING);
    count_value_without_object(sink, object->position);
}

void sink_add_item(ObjectSink *sink, const JsonScanner *item, Position position)
{
    ScannedObject identity = identify(sink, item, position);
    const RawObject *object = &identity.object;
    if (*object->name && (!*object->kind || !*object->api_version))
        make_wait(sink, object);
    else
        hand_over(sink, item, object);
    scanned_object_free(&identity);
}

static void deliver_waiting(ObjectSink *sink)
{
    JsonScanner scanner = {0};
    WaitingItem item;
    for (size_t at = 0; at < sink->waiting.length; at += sizeof item + item.length) {
        memcpy(&item, sink->waiting.bytes + at, sizeof item);
        json_scanner_read(&scanner, sink->waiting.bytes + at + sizeof item, item.length);
        deliver(sink, &scanner, item.position);
    }
    json_scanner_free(&scanner);
}

/* Where "List" starts, if the kind ends with it. */
static char *list_suffix(char *kind)
{
    size_t length = strlen(kind);
    return length >= 4 && same_text(kind + length - 4, "List") ? kind + length - 4 : NULL;
}

static void forget_inherited_type(ObjectSink *sink)
{
    free(sink->inherited_api_version);
    free(sink->inherited_kind);
    sink->inherited_api_version = sink->inherited_kind = NULL;
}

void sink_begin_list(ObjectSink *sink, const JsonScanner *head)
{
    Outline list = outline_of(head);
    json_decref(sink->list_metadata);
    sink->list_metadata = outline_parse(outline_member(list, "metadata"));
    forget_inherited_type(sink);
    sink->inherited_kind = outline_string(outline_member(list, "kind"));
    char *suffix = list_suffix(sink->inherited_kind);
    if (suffix)
        *suffix = '\0';
    /* The items of a DeploymentList inherit its apiVersion, but those of a plain v1 List do not. */
    if (*sink->inherited_kind)
        sink->inherited_api_version = outline_string(outline_member(list, "apiVersion"));
}

static void end_list(ObjectSink *sink, const JsonScanner *list, Position position)
{
    sink_begin_list(sink, list);
    deliver_waiting(sink);
    Fault fault = {0};
    if (!is_from_server(sink) && !validate_list(outline_of(list), position, &fault))
        sink_complain(sink, &fault);
}

static bool is_list(Outline document)
{
    Outline items = outline_member(document, "items");
    if (outline_type(items) == '[')
        return true;
    /* Go writes an empty list's items as null. */
    return items.span && outline_type(items) == 'n' &&
           !outline_member(outline_member(document, "metadata"), "name").span;
}

void sink_add_document(ObjectSink *sink, const JsonScanner *document, Position position)
{
    Outline root = outline_of(document);
    count_value_without_object(sink, position);
    if (is_list(root))
        end_list(sink, document, position);
    else if (outline_type(root) != 'n')
        deliver(sink, document, position);
    sink_drop_document(sink);
}

void sink_drop_document(ObjectSink *sink)
{
    forget_inherited_type(sink);
    buffer_free(&sink->waiting);
    sink->outcomes = sink->outcomes_to_skip = 0;
}

void sink_repeat_document(ObjectSink *sink)
{
    size_t outcomes = sink->outcomes;
    sink_drop_document(sink);
    sink->outcomes_to_skip = outcomes;
}

void sink_free(ObjectSink *sink)
{
    sink_drop_document(sink);
    json_decref(sink->list_metadata);
}
