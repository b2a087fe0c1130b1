/* Feeds libyaml one section of text at a time, and explains its errors. */
#include "manifest/yaml_events.h"

#include <limits.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

/* libyaml compares each %TAG directive with all before it, so many would take quadratic time. */
enum { MAX_TAG_DIRECTIVES = 100 };

static bool is_separator(const char *line)
{
    return starts_with(line, "---") && strchr(" \t\r\n", line[3]);
}

/* Consume at most one line of the source. At the end of the section, the result is empty. */
static Slice take_text(YamlEvents *events, size_t room)
{
    Source *source = events->source;
    Slice text = source_peek(source, sizeof BYTE_ORDER_MARK "---");
    if (!events->mid_line) {
        /* Files that were concatenated may each start with a byte order mark. */
        size_t mark = starts_with(text.bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        if (source->offset > events->section_offset && is_separator(text.bytes + mark))
            return (Slice){"", 0};
        source->offset += mark;
        text = (Slice){text.bytes + mark, text.length - mark};
    }
    if (!text.length && !events->mid_line)
        return text;
    if (text.length > room)
        text.length = room;
    const char *line_end = memchr(text.bytes, '\n', text.length);
    if (line_end)
        text.length = (size_t)(line_end + 1 - text.bytes);
    source->offset += text.length;
    /* Like kubectl, end the last line with a newline. That changes the value of a "|" scalar. */
    if (!text.length)
        text = (Slice){"\n", 1};
    events->mid_line = text.bytes[text.length - 1] != '\n';
    events->line += !events->mid_line && events->line < INT_MAX / 2;
    return text;
}

static bool is_over_limit(const YamlEvents *events)
{
    return events->source->offset > events->last_offset;
}

static void count_tag_directives(YamlEvents *events, Slice text)
{
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; (at = memmem(at, (size_t)(end - at), "%TAG", 4)); at++)
        events->tag_directives++;
}

static int supply_text(void *context, unsigned char *into, size_t room, size_t *length)
{
    YamlEvents *events = context;
    for (*length = 0; events->indentation > 0 && *length < room; events->indentation--)
        into[(*length)++] = ' ';
    if (!*length) {
        Slice text = take_text(events, room);
        memcpy(into, text.bytes, text.length);
        *length = text.length;
        if (events->between_documents)
            count_tag_directives(events, text);
    }
    return !is_over_limit(events) && events->tag_directives <= MAX_TAG_DIRECTIVES;
}

static Position position_of(const YamlEvents *events, yaml_mark_t mark)
{
    int first_column = mark.line == 0 ? events->origin.column : 1;
    return (Position){events->origin.line + (int)(mark.line % (INT_MAX / 2)),
                      first_column + (int)(mark.column % (INT_MAX / 2))};
}

Position yaml_events_position(const YamlEvents *events)
{
    return position_of(events, events->event.start_mark);
}

/* The text of a recent line, as far as libyaml has been given it. */
static Slice recent_line(const YamlEvents *events, int line)
{
    Slice text = source_behind(events->source);
    bool ended_for_it = !events->mid_line && text.length && text.bytes[text.length - 1] != '\n';
    for (int at = events->line - ended_for_it;; at--) {
        const char *before = memrchr(text.bytes, '\n', text.length);
        size_t start = before ? (size_t)(before + 1 - text.bytes) : 0;
        if (at <= line || !before)
            return (Slice){text.bytes + start, at == line ? text.length - start : 0};
        text.length = start - 1;
    }
}

static bool holds(Slice line, const char *text)
{
    return memmem(line.bytes, line.length, text, strlen(text)) != NULL;
}

static bool is_indented_with_tab(Slice line)
{
    size_t spaces = strspn(line.bytes, " ");
    return spaces < line.length && line.bytes[spaces] == '\t';
}

static void explain_syntax_error(YamlEvents *events)
{
    const yaml_parser_t *parser = &events->parser;
    Position at = position_of(events, parser->problem_mark);
    Position begun = parser->context ? position_of(events, parser->context_mark) : at;
    bool ran_out =
        at.line >= events->line && !events->mid_line && !source_peek(events->source, 1).length;
    Slice line = recent_line(events, at.line);
    bool in_flow = parser->context && strstr(parser->context, "flow");
    if (holds(line, "{{"))
        fault_at(&events->fault, at, HELM_TEMPLATE);
    else if (same_text(parser->problem, "could not find expected ':'") &&
             holds(recent_line(events, begun.line), "{{"))
        fault_at(&events->fault, begun, HELM_TEMPLATE);
    else if (holds(line, "```"))
        fault_at(&events->fault, at, "a Markdown code fence is not YAML; remove it");
    else if (holds(line, NO_BREAK_SPACE) || holds(recent_line(events, at.line - 1), NO_BREAK_SPACE))
        fault_at(&events->fault, at, "this line or the one above has a no-break space; retype it");
    else if (is_indented_with_tab(line) && !in_flow)
        fault_at(&events->fault, at, "a tab is used for indentation; YAML allows only spaces");
    else if (ran_out)
        fault_at(&events->fault, (Position){events->line - 1, 1}, CUT_SHORT);
    else if (same_text(parser->problem, "could not find expected ':'"))
        fault_at(&events->fault, begun, "expected a colon and a space after the key");
    else if (starts_with(parser->problem, "mapping values are not allowed"))
        fault_at(&events->fault, at, "unexpected colon; check the indentation, or quote the value");
    else if (same_text(parser->problem, "did not find expected key"))
        fault_at(&events->fault, at, "expected a key; check the indentation and the quotes");
    else if (same_text(parser->problem, "found character that cannot start any token"))
        fault_at(&events->fault, at, "a value cannot start with this character; put it in quotes");
    else if (parser->context)
        fault_at(&events->fault, at, "%s %s from line %d", parser->problem, parser->context,
                 begun.line);
    else
        fault_at(&events->fault, at, "%s", parser->problem);
}

static void give_up_at_limit(YamlEvents *events)
{
    fault_at(&events->fault, (Position){events->line, 1}, TOO_LARGE);
    events->broken = events->gave_up = true;
}

static void explain_error(YamlEvents *events)
{
    if (is_over_limit(events))
        give_up_at_limit(events);
    else if (events->tag_directives > MAX_TAG_DIRECTIVES)
        fault_at(&events->fault, events->origin, "more than the limit of 100 %%TAG directives");
    else if (events->parser.error == YAML_MEMORY_ERROR)
        fault_at(&events->fault, events->origin, "out of memory");
    else if (events->parser.error == YAML_READER_ERROR)
        fault_at(&events->fault, (Position){events->line - !events->mid_line, 1},
                 "a control character; is this a binary file, or UTF-16 with no byte order mark?");
    else
        explain_syntax_error(events);
}

bool yaml_events_next(YamlEvents *events)
{
    if (events->broken)
        return false;
    yaml_event_delete(&events->event);
    events->broken = !yaml_parser_parse(&events->parser, &events->event);
    if (events->broken)
        explain_error(events);
    return !events->broken;
}

bool yaml_events_next_child(YamlEvents *events)
{
    return yaml_events_next(events) && events->event.type != YAML_MAPPING_END_EVENT &&
           events->event.type != YAML_SEQUENCE_END_EVENT;
}

bool yaml_events_break(YamlEvents *events, const char *cause)
{
    events->broken = true;
    return fault_at(&events->fault, yaml_events_position(events), "%s", cause);
}

static void begin_section(YamlEvents *events, Position origin)
{
    events->origin = origin;
    events->section_offset = events->source->offset;
    events->broken = false;
    events->tag_directives = 0;
    events->in_section = yaml_parser_initialize(&events->parser);
    if (!events->in_section) {
        yaml_events_break(events, "out of memory");
        return;
    }
    yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input(&events->parser, supply_text, events);
}

void yaml_events_close(YamlEvents *events)
{
    yaml_event_delete(&events->event);
    if (events->in_section)
        yaml_parser_delete(&events->parser);
    events->in_section = false;
}

/* Skip to the next section. Returns false if there is none. */
static bool next_section(YamlEvents *events)
{
    yaml_events_close(events);
    while (!is_over_limit(events) && take_text(events, SIZE_MAX).length)
        continue;
    if (is_over_limit(events))
        give_up_at_limit(events);
    else if (source_peek(events->source, 1).length)
        begin_section(events, (Position){events->line, 1});
    return events->in_section || events->gave_up;
}

bool yaml_events_next_document(YamlEvents *events)
{
    if (events->gave_up || (events->broken && !next_section(events)))
        return false;
    events->between_documents = true;
    while (yaml_events_next(events) && events->event.type != YAML_DOCUMENT_START_EVENT)
        if (events->event.type == YAML_STREAM_END_EVENT && !next_section(events))
            return false;
    events->between_documents = false;
    yaml_events_next(events);
    return true;
}

void yaml_events_renew_limit(YamlEvents *events)
{
    events->last_offset = events->source->offset + MAX_OBJECT_SIZE;
}

void yaml_events_open(YamlEvents *events, Source *source, Position start)
{
    *events = (YamlEvents){.source = source, .line = start.line};
    /* A block map that starts in the middle of a line must line up with its later keys. */
    if (source_peek(source, 1).bytes[0] != '{' && start.column <= MAX_OBJECT_SIZE) {
        events->indentation = start.column - 1;
        start.column = 1;
    }
    yaml_events_renew_limit(events);
    begin_section(events, start);
}
