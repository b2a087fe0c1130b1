/* Builds one YAML document or list item at a time, and passes it to the sink. */
#include "manifest/yaml_reader.h"

#include "manifest/json_text.h"
#include "manifest/yaml_tree.h"

typedef struct {
    ObjectSink *sink;
    YamlEvents events;
    YamlTree tree;
    JsonScanner scanner;
} YamlReader;

typedef void (*AddToSink)(ObjectSink *sink, const JsonScanner *scanner, Position position);

/* Pass a value to the sink, or report the fault that was found while it was read. */
static void pass_on(YamlReader *reader, AddToSink add, const json_t *value, Position position)
{
    Fault *fault = &reader->events.fault;
    if (!is_faulty(fault) && !json_text_outline(&reader->scanner, value))
        fault_at(fault, position, "%s", reader->scanner.cause);
    size_t objects = reader->sink->objects;
    if (is_faulty(fault))
        sink_complain(reader->sink, fault);
    else
        add(reader->sink, &reader->scanner, position);
    *fault = (Fault){0};
    /* Only an object resets the limits, so endless text with no objects is stopped by them. */
    if (reader->sink->objects > objects) {
        yaml_events_renew_limit(&reader->events);
        reader->tree.weight = (Weight){0};
    }
}

static void begin_list(YamlReader *reader, const json_t *head)
{
    if (json_text_outline(&reader->scanner, head))
        sink_begin_list(reader->sink, &reader->scanner);
}

static void read_items(YamlReader *reader)
{
    YamlEvents *events = &reader->events;
    Fault in_head = events->fault;
    events->fault = (Fault){0};
    while (!reader->sink->stopped && yaml_events_next_child(events)) {
        Position position = yaml_events_position(events);
        json_t *item = yaml_tree_value(&reader->tree);
        if (!events->broken)
            pass_on(reader, sink_add_item, item, position);
        json_decref(item);
    }
    if (is_faulty(&in_head))
        events->fault = in_head;
}

/* Pass on each item as soon as it is read. The map gets an empty array in their place. */
static void read_items_member(YamlReader *reader, json_t *map)
{
    YamlEvents *events = &reader->events;
    if (json_object_get(map, "items"))
        yaml_events_break(events, ITEMS_REPEATED);
    if (!yaml_events_next(events))
        return;
    if (events->event.type != YAML_SEQUENCE_START_EVENT) {
        json_object_set_new(map, "items", yaml_tree_value(&reader->tree));
        return;
    }
    json_object_set_new(map, "items", json_array());
    begin_list(reader, map);
    reader->tree.depth = 0;
    read_items(reader);
    reader->tree.depth = 1;
}

static bool is_items_key(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT &&
           same_text((const char *)event->data.scalar.value, "items");
}

static json_t *read_top_map(YamlReader *reader)
{
    json_t *map = json_object();
    reader->tree.depth = 1;
    while (!reader->sink->stopped && yaml_events_next_child(&reader->events)) {
        if (is_items_key(&reader->events.event))
            read_items_member(reader, map);
        else
            yaml_tree_member(&reader->tree, map);
    }
    return map;
}

/* Items that came from an alias or a merge key were not passed on while the map was read. */
static void pass_on_aliased_items(YamlReader *reader, json_t *document, Position position)
{
    json_t *items = json_object_get(document, "items");
    if (!json_array_size(items) || is_faulty(&reader->events.fault))
        return;
    begin_list(reader, document);
    for (size_t i = 0; i < json_array_size(items); i++)
        pass_on(reader, sink_add_item, json_array_get(items, i), position);
}

static void read_document(YamlReader *reader)
{
    YamlEvents *events = &reader->events;
    Position position = yaml_events_position(events);
    if (events->event.type == YAML_SEQUENCE_START_EVENT)
        yaml_events_break(events, BARE_ARRAY);
    json_t *document = events->event.type == YAML_MAPPING_START_EVENT
                           ? read_top_map(reader)
                           : yaml_tree_value(&reader->tree);
    pass_on_aliased_items(reader, document, position);
    pass_on(reader, sink_add_document, document, position);
    json_decref(document);
    sink_drop_document(reader->sink);
    yaml_tree_end_document(&reader->tree);
}

void yaml_reader_run(Source *source, Position start, ObjectSink *sink)
{
    YamlReader reader = {.sink = sink};
    reader.tree = (YamlTree){.events = &reader.events, .repeats = LAST_KEY_WINS};
    yaml_events_open(&reader.events, source, start);
    while (!sink->stopped && yaml_events_next_document(&reader.events))
        read_document(&reader);
    yaml_events_close(&reader.events);
    json_scanner_free(&reader.scanner);
}
