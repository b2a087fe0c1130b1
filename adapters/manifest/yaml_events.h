/*
 * Reads YAML as libyaml's events, and puts its errors in plain words.
 *
 * Like kubectl, it splits the text into sections at each "---" line and parses each separately, so
 * that a broken document does not hide the next.
 */
#ifndef ADAPTERS_YAML_EVENTS_H
#define ADAPTERS_YAML_EVENTS_H

#include "manifest/fault.h"
#include "manifest/source.h"

#include <yaml.h>

typedef struct {
    yaml_event_t event; /* The current event. */
    Fault fault;        /* The first fault since the caller cleared this. */
    bool broken;        /* The rest of this section cannot be read. */
    bool gave_up;       /* None of the remaining text can be read. */

    Source *source;
    yaml_parser_t parser;
    bool in_section;
    Position origin;       /* Where the section starts. */
    size_t section_offset; /* The same, as an offset in the source. */
    size_t last_offset;    /* The offset at which the size limit is reached. */
    int line;              /* The line of the next byte that libyaml will get. */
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
/* Go to the next event. Returns false once the section is broken. */
bool yaml_events_next(YamlEvents *events);
/* Go to the next key or item. False at the end of the map or list. */
bool yaml_events_next_child(YamlEvents *events);
Position yaml_events_position(const YamlEvents *events);

/* Record a fault at the current event, and mark the section as broken. Returns false. */
bool yaml_events_break(YamlEvents *events, const char *cause);
/* Start counting towards the size limit afresh from the current position. */
void yaml_events_renew_limit(YamlEvents *events);

#endif
