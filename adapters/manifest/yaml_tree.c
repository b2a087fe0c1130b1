/* Builds JSON values from YAML events, expanding aliases and merge keys. */
#include "manifest/yaml_tree.h"

#include "manifest/yaml_scalar.h"

/*
 * The limit on what aliases expand to grows with the document, since a long list may use an alias
 * in every item.
 */
enum { FREE_ALIASED_VALUES = 100000, ALIASED_PER_WRITTEN_VALUE = 10 };

#define TOO_MANY_ALIASES                                                                           \
    "aliases expand to more than the limit of 100000 values, plus 10 for each value written out"

static void read_member(YamlTree *tree, json_t *map, json_t *written);

/* Record a fault that invalidates the current object but lets the reading continue. */
static json_t *invalid_value(YamlTree *tree, Position position, const char *cause)
{
    fault_at(&tree->events->fault, position, "%s", cause);
    return json_null();
}

static bool give_up(YamlTree *tree, const char *cause)
{
    tree->events->gave_up = true;
    return yaml_events_break(tree->events, cause);
}

static bool make_room(YamlTree *tree, Weight weight, int height)
{
    tree->weight.values += weight.values;
    tree->weight.bytes += weight.bytes;
    if (tree->depth + height > tree->deepest)
        tree->deepest = tree->depth + height;
    if (tree->depth + height > MAX_FILE_NESTING)
        return yaml_events_break(tree->events, TOO_DEEP);
    if (tree->weight.values > MAX_VALUES)
        return give_up(tree, TOO_MANY_VALUES);
    return tree->weight.bytes <= MAX_OBJECT_SIZE || give_up(tree, TOO_LARGE);
}

static json_t *read_alias(YamlTree *tree)
{
    Position position = yaml_events_position(tree->events);
    const char *name = (const char *)tree->events->event.data.alias.anchor;
    const json_t *index = json_object_get(tree->anchor_indexes, name);
    if (!index)
        return invalid_value(tree, position,
                             "an alias with no anchor before it; quote text that starts with *");
    const Anchor *anchor = &tree->anchors[json_integer_value(index)];
    if (!anchor->value)
        return invalid_value(tree, position, "an alias is inside its own anchor");
    tree->aliased_values += anchor->weight.values;
    bool allowed = tree->aliased_values <=
                       FREE_ALIASED_VALUES + ALIASED_PER_WRITTEN_VALUE * tree->written_values ||
                   give_up(tree, TOO_MANY_ALIASES);
    if (!allowed || !make_room(tree, anchor->weight, anchor->height))
        return json_null();
    return json_deep_copy(anchor->value);
}

static json_t *read_scalar(YamlTree *tree)
{
    const yaml_event_t *event = &tree->events->event;
    if (!make_room(tree, (Weight){1, event->data.scalar.length}, 0))
        return json_null();
    const char *cause = NULL;
    json_t *value = yaml_scalar_value(event, &cause);
    return value ? value : invalid_value(tree, yaml_events_position(tree->events), cause);
}

static json_t *read_collection(YamlTree *tree)
{
    bool is_map = tree->events->event.type == YAML_MAPPING_START_EVENT;
    if (!make_room(tree, (Weight){1, 0}, 1))
        return json_null();
    json_t *collection = is_map ? json_object() : json_array();
    json_t *written = is_map && tree->repeats == REPEATED_KEY_FAILS ? json_object() : NULL;
    tree->depth++;
    while (yaml_events_next_child(tree->events)) {
        if (is_map)
            read_member(tree, collection, written);
        else
            json_array_append_new(collection, yaml_tree_value(tree));
    }
    tree->depth--;
    json_decref(written);
    return collection;
}

static json_t *read_written_value(YamlTree *tree)
{
    tree->written_values++;
    bool is_scalar = tree->events->event.type == YAML_SCALAR_EVENT;
    return is_scalar ? read_scalar(tree) : read_collection(tree);
}

static json_t *read_anchored_value(YamlTree *tree, const char *name)
{
    size_t index = tree->anchor_count;
    (void)APPEND(tree->anchors, tree->anchor_count);
    if (!tree->anchor_indexes)
        tree->anchor_indexes = json_object();
    json_object_set_new(tree->anchor_indexes, name, json_integer((json_int_t)index));

    Weight before = tree->weight;
    int deepest_before = tree->deepest;
    tree->deepest = tree->depth;
    json_t *value = read_written_value(tree);
    tree->anchors[index] = (Anchor){
        .value = json_incref(value),
        .weight = {tree->weight.values - before.values, tree->weight.bytes - before.bytes},
        .height = tree->deepest - tree->depth,
    };
    if (deepest_before > tree->deepest)
        tree->deepest = deepest_before;
    return value;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                   : event->data.sequence_start.anchor;
}

json_t *yaml_tree_value(YamlTree *tree)
{
    if (tree->events->broken)
        return json_null();
    if (tree->events->event.type == YAML_ALIAS_EVENT)
        return read_alias(tree);
    const char *anchor = (const char *)anchor_of(&tree->events->event);
    return anchor ? read_anchored_value(tree, anchor) : read_written_value(tree);
}

static bool is_merge_key(const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT ||
        !same_text((const char *)event->data.scalar.value, "<<"))
        return false;
    return event->data.scalar.plain_implicit ||
           same_text((const char *)event->data.scalar.tag, "tag:yaml.org,2002:merge");
}

/* A merge key (<<) overwrites the keys before it. If it lists several maps, the first wins. */
static void merge(YamlTree *tree, json_t *map, Position position)
{
    json_t *from = yaml_tree_value(tree);
    bool merged = json_is_array(from) || json_object_update(map, from) == 0;
    for (size_t i = json_array_size(from); merged && i > 0; i--)
        merged = json_object_update(map, json_array_get(from, i - 1)) == 0;
    if (!merged)
        invalid_value(tree, position, "<< can merge only a map or a list of maps");
    json_decref(from);
}

static const char *what_is_wrong_with_key(const json_t *key)
{
    /* To YAML, {{ x }} is a map whose key is a map. */
    if (json_is_object(key))
        return "a map is used as a key; " HELM_TEMPLATE;
    if (json_is_array(key) || json_is_null(key))
        return "a key cannot be null or a list; quote it if it is text";
    if (json_is_string(key) && strlen(json_string_value(key)) != json_string_length(key))
        return "a key holds a NUL character";
    return NULL;
}

/* Keys are resolved like values and then made text, so that `on` becomes "true". */
static char *read_key(YamlTree *tree)
{
    Position position = yaml_events_position(tree->events);
    json_t *key = yaml_tree_value(tree);
    const char *cause = what_is_wrong_with_key(key);
    if (cause)
        invalid_value(tree, position, cause);
    char *text = yaml_scalar_spelling(key);
    json_decref(key);
    return text;
}

/*
 * `written` is the set of keys written in the map itself, or NULL if keys may repeat. Overriding a
 * merged key does not count as repeating it.
 */
static void read_member(YamlTree *tree, json_t *map, json_t *written)
{
    Position position = yaml_events_position(tree->events);
    if (is_merge_key(&tree->events->event)) {
        yaml_events_next(tree->events);
        merge(tree, map, position);
        return;
    }
    char *key = read_key(tree);
    if (json_object_get(written, key))
        invalid_value(tree, position,
                      "this key is repeated; it is already set above in the same map");
    if (written)
        json_object_set_new_nocheck(written, key, json_true());
    yaml_events_next(tree->events);
    json_object_set_new_nocheck(map, key, yaml_tree_value(tree));
    free(key);
}

void yaml_tree_member(YamlTree *tree, json_t *map)
{
    read_member(tree, map, NULL);
}

void yaml_tree_end_document(YamlTree *tree)
{
    for (size_t i = 0; i < tree->anchor_count; i++)
        json_decref(tree->anchors[i].value);
    free(tree->anchors);
    json_decref(tree->anchor_indexes);
    *tree = (YamlTree){.events = tree->events, .repeats = tree->repeats, .weight = tree->weight};
}
