/* Builds JSON from YAML events, treating keys, anchors and merges as kubectl does. */
#ifndef ADAPTERS_YAML_TREE_H
#define ADAPTERS_YAML_TREE_H

#include "manifest/yaml_events.h"

typedef struct {
    size_t values;
    size_t bytes;
} Weight;

typedef struct {
    json_t *value; /* NULL while it is being read. */
    Weight weight;
    int height;
} Anchor;

/* Initialize it with {.events = ..., .repeats = ...}. Faults are recorded in `events`. */
typedef struct {
    YamlEvents *events;
    RepeatedKeys repeats;
    Weight weight; /* The size of what was built since the caller cleared this. */
    int depth;
    int deepest;
    Anchor *anchors;
    size_t anchor_count;
    json_t *anchor_indexes; /* Maps an anchor's name to its index in `anchors`. */
    size_t written_values;  /* This and the next count within the current document. */
    size_t aliased_values;
} YamlTree;

/* Read the value that starts at the current event. After a fault it is partial, but not NULL. */
json_t *yaml_tree_value(YamlTree *tree);
/* Read the key at the current event, and its value, into a map. */
void yaml_tree_member(YamlTree *tree, json_t *map);
/* Free all that the tree holds, including the anchors, which last for only one document. */
void yaml_tree_end_document(YamlTree *tree);

#endif
