/*
 * libyaml's events, with its errors in plain words. Like kubectl, this cuts the text into sections
 * at each "---" line and parses them apart, so that a broken document does not hide the next.
 */
#ifndef ADAPTERS_YAML_EVENTS_H
#define ADAPTERS_YAML_EVENTS_H

#include "manifest/fault.h"
#include "manifest/source.h"

#include <yaml.h>

typedef struct {
    yaml_event_t event; /* The current one. */
    Fault fault;        /* The first since the caller cleared it. */
    bool broken;        /* The rest of this section cannot be read. */
    bool gave_up;       /* Nor can the rest of the text. */

    Source *source;
    yaml_parser_t parser;
    bool in_section;
    Position origin;       /* Of the section. */
    size_t section_offset; /* In the source, as is the next. */
    size_t last_offset;    /* Where the size limit is reached. */
    int line;              /* Of the next byte for libyaml. */
    bool mid_line;
    bool between_documents;
    int tag_directives;
    int indentation; /* Spaces that libyaml gets before the text. */
} YamlEvents;

/* `start` is the position of the source's next byte. */
void yaml_events_open(YamlEvents *events, Source *source, Position start);
void yaml_events_close(YamlEvents *events);

/* Go to the first event in the next document, or to a fault. False at the end of the text. */
bool yaml_events_next_document(YamlEvents *events);
/* False once the section is broken. */
bool yaml_events_next(YamlEvents *events);
/* Go to the next key or item. False at the end of the map or list. */
bool yaml_events_next_child(YamlEvents *events);
Position yaml_events_position(const YamlEvents *events);

/* Note a fault at the current event that breaks the section. Returns false. */
bool yaml_events_break(YamlEvents *events, const char *cause);
/* Let the size limit count from here. */
void yaml_events_renew_limit(YamlEvents *events);

#endif
