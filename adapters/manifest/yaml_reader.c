#include "manifest/yaml_reader.h"

#include "manifest/json_text.h"
#include "manifest/yaml_tree.h"

typedef struct {
    Delivery *delivery;
    YamlEvents events;
    YamlTree tree;
    JsonScanner scanner;
} YamlReader;

typedef void (*Deliver)(Delivery *delivery, const JsonScanner *scanner, Position position);

/* Deliver a value, or complain of the fault that spoiled it. */
static void pass_on(YamlReader *reader, Deliver deliver, const json_t *value, Position position)
{
    Fault *fault = &reader->events.fault;
    if (!is_faulty(fault) && !json_text_outline(&reader->scanner, value))
        fault_at(fault, position, "%s", reader->scanner.cause);
    size_t objects = reader->delivery->objects;
    if (is_faulty(fault))
        delivery_complain(reader->delivery, fault);
    else
        deliver(reader->delivery, &reader->scanner, position);
    *fault = (Fault){0};
    /* Only an object renews the limits, so that endless text with none comes up against them. */
    if (reader->delivery->objects > objects) {
        yaml_events_renew_limit(&reader->events);
        reader->tree.weight = (Weight){0};
    }
}

static void begin_list(YamlReader *reader, const json_t *head)
{
    if (json_text_outline(&reader->scanner, head))
        delivery_begin_list(reader->delivery, &reader->scanner);
}

static void read_items(YamlReader *reader)
{
    YamlEvents *events = &reader->events;
    Fault in_head = events->fault;
    events->fault = (Fault){0};
    while (!reader->delivery->stopped && yaml_events_next_child(events)) {
        Position position = yaml_events_position(events);
        json_t *item = yaml_tree_value(&reader->tree);
        if (!events->broken)
            pass_on(reader, delivery_add_item, item, position);
        json_decref(item);
    }
    if (is_faulty(&in_head))
        events->fault = in_head;
}

/* Items are passed on as they come, and leave an empty array in the map. */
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
           equal((const char *)event->data.scalar.value, "items");
}

static json_t *read_top_map(YamlReader *reader)
{
    json_t *map = json_object();
    reader->tree.depth = 1;
    while (!reader->delivery->stopped && yaml_events_next_child(&reader->events)) {
        if (is_items_key(&reader->events.event))
            read_items_member(reader, map);
        else
            yaml_tree_member(&reader->tree, map);
    }
    return map;
}

/* Items that came through an alias or a merge are still in the document. */
static void pass_on_aliased_items(YamlReader *reader, json_t *document, Position position)
{
    json_t *items = json_object_get(document, "items");
    if (!json_array_size(items) || is_faulty(&reader->events.fault))
        return;
    begin_list(reader, document);
    for (size_t i = 0; i < json_array_size(items); i++)
        pass_on(reader, delivery_add_item, json_array_get(items, i), position);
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
    pass_on(reader, delivery_add_document, document, position);
    json_decref(document);
    delivery_drop_document(reader->delivery);
    yaml_tree_end_document(&reader->tree);
}

void yaml_reader_run(Source *source, Position start, Delivery *delivery)
{
    YamlReader reader = {.delivery = delivery};
    reader.tree = (YamlTree){.events = &reader.events, .repeats = LAST_KEY_WINS};
    yaml_events_open(&reader.events, source, start);
    while (!delivery->stopped && yaml_events_next_document(&reader.events))
        read_document(&reader);
    yaml_events_close(&reader.events);
    json_scanner_free(&reader.scanner);
}
