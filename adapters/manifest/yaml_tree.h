/* Builds JSON from YAML events: keys, anchors and merges as kubectl has them, within limits. */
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

/* Start from {.events = ..., .repeats = ...}. Faults are noted in the events. */
typedef struct {
    YamlEvents *events;
    RepeatedKeys repeats;
    Weight weight; /* Of what was built since the caller cleared it. */
    int depth;
    int deepest;
    Anchor *anchors;
    size_t anchor_count;
    json_t *anchor_indexes; /* By name. */
    size_t written_values;  /* In this document, as is the next. */
    size_t aliased_values;
} YamlTree;

/* Read the value that starts at the current event. After a fault it is partial, but not NULL. */
json_t *yaml_tree_value(YamlTree *tree);
/* Read the key at the current event, and its value, into a map. */
void yaml_tree_member(YamlTree *tree, json_t *map);
/* Anchors end with their document. This frees all that the tree holds. */
void yaml_tree_end_document(YamlTree *tree);

#endif
