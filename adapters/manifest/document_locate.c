/*
 * Finds the line and column of a value in a file.
 *
 * Only messages need positions, so parsing keeps none and the file is read again here.
 */
#include "manifest/document.h"

#include "manifest/yaml_events.h"

#include <ctype.h>
#include <sys/stat.h>

typedef struct {
    YamlEvents events;
    int depth;
    Position found; /* For a member of a map, this is the position of its key. */
    char *string;   /* The value, if the pointer names a scalar. */
    Position string_start;
    yaml_scalar_style_t string_style;
} Search;

/* Reads a file a byte at a time, and counts lines and columns. */
typedef struct {
    Source source;
    Position position;
} FileCursor;

static char peek_byte(FileCursor *cursor)
{
    return source_peek(&cursor->source, 1).bytes[0];
}

static void pass_byte(FileCursor *cursor)
{
    char passed = peek_byte(cursor);
    if (!passed)
        return;
    cursor->source.offset++;
    if (passed == '\n')
        cursor->position = (Position){cursor->position.line + 1, 1};
    else if ((passed & 0xC0) != 0x80)
        cursor->position.column++;
}

static void walk_to_line(FileCursor *cursor, int line)
{
    for (Slice text;
         cursor->position.line < line && (text = source_peek(&cursor->source, 1)).length;) {
        const char *end = memchr(text.bytes, '\n', text.length);
        cursor->source.offset += end ? (size_t)(end + 1 - text.bytes) : text.length;
        if (end)
            cursor->position = (Position){cursor->position.line + 1, 1};
    }
}

/* Here a column counts bytes and not characters, because the JSON scanner's columns do. */
static void walk_to_object(FileCursor *cursor, Position start)
{
    walk_to_line(cursor, start.line);
    for (Slice text; cursor->position.column < start.column &&
                     (text = source_peek(&cursor->source, 1)).length;) {
        size_t wanted = (size_t)(start.column - cursor->position.column);
        size_t length = text.length < wanted ? text.length : wanted;
        cursor->source.offset += length;
        cursor->position.column += (int)length;
    }
}

/* If the pointer's first step is this name, gives the rest of the pointer. */
static const char *after_step(const char *pointer, const char *name)
{
    if (!pointer || *pointer++ != '/')
        return NULL;
    for (; *name; name++) {
        const char *spelling = *name == '~' ? "~0" : *name == '/' ? "~1" : (char[]){*name, '\0'};
        if (!starts_with(pointer, spelling))
            return NULL;
        pointer += strlen(spelling);
    }
    return !*pointer || *pointer == '/' ? pointer : NULL;
}

static void search_value(Search *search, const char *pointer);

static void search_children(Search *search, const char *pointer)
{
    const yaml_event_t *event = &search->events.event;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    for (size_t index = 0; yaml_events_next_child(&search->events); index++) {
        char number[24];
        const char *rest = NULL;
        if (pointer && !is_map) {
            snprintf(number, sizeof number, "%zu", index);
            rest = after_step(pointer, number);
        } else if (event->type == YAML_SCALAR_EVENT) {
            rest = after_step(pointer, (const char *)event->data.scalar.value);
        }
        if (rest)
            search->found = yaml_events_position(&search->events);
        if (is_map) {
            search_value(search, NULL);
            yaml_events_next(&search->events);
        }
        search_value(search, rest);
    }
}

/* Read past the value at the current event, looking for `pointer` in it unless that is NULL. */
static void search_value(Search *search, const char *pointer)
{
    const yaml_event_t *event = &search->events.event;
    if (event->type == YAML_SCALAR_EVENT && same_text(pointer, "")) {
        free(search->string);
        search->string = xstrdup((const char *)event->data.scalar.value);
        search->string_start = yaml_events_position(&search->events);
        search->string_style = event->data.scalar.style;
    } else if (event->type == YAML_MAPPING_START_EVENT ||
               event->type == YAML_SEQUENCE_START_EVENT) {
        if (++search->depth > MAX_FILE_NESTING)
            yaml_events_break(&search->events, TOO_DEEP);
        search_children(search, pointer);
        search->depth--;
    }
}

static bool is_empty_document(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0;
}

static void search_file(Search *search, FILE *file, Position start, const char *pointer)
{
    FileCursor cursor = {{.file = file}, {1, 1}};
    walk_to_object(&cursor, start);
    yaml_events_open(&search->events, &cursor.source, cursor.position);
    const yaml_event_t *event = &search->events.event;
    while (yaml_events_next_document(&search->events) && is_empty_document(event))
        continue;
    if (event->type == YAML_MAPPING_START_EVENT || (!start.line && event->type != YAML_NO_EVENT)) {
        search->found = yaml_events_position(&search->events);
        search_value(search, pointer);
    }
    yaml_events_close(&search->events);
    source_free(&cursor.source);
}

static void walk_into_string(FileCursor *cursor, Position start, yaml_scalar_style_t style)
{
    bool block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    walk_to_line(cursor, start.line + block);
    int column = start.column + (style != YAML_PLAIN_SCALAR_STYLE);
    while (!block && cursor->position.column < column && peek_byte(cursor))
        pass_byte(cursor);
}

/*
 * Find a byte of a string in the file. YAML's folding and indentation change the white space, so
 * only the other bytes are matched.
 */
static Position locate_in_string(const Search *search, FILE *file, int offset)
{
    FileCursor cursor = {{.file = file}, {1, 1}};
    walk_into_string(&cursor, search->string_start, search->string_style);
    for (int i = 0; search->string[i] && i <= offset; i++) {
        if (isspace((unsigned char)search->string[i]))
            continue;
        while (peek_byte(&cursor) && peek_byte(&cursor) != search->string[i])
            pass_byte(&cursor);
        if (!peek_byte(&cursor))
            cursor.position = search->string_start;
        if (i < offset)
            pass_byte(&cursor);
    }
    source_free(&cursor.source);
    return cursor.position;
}

Position document_locate(const char *path, Position start, const char *pointer, int offset)
{
    /* Only a regular file is read again, because opening a pipe could block for ever. */
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return start;
    Search search = {.found = start};
    search_file(&search, file, start, pointer);
    if (search.string && offset >= 0 && fseek(file, 0, SEEK_SET) == 0)
        search.found = locate_in_string(&search, file, offset);
    free(search.string);
    fclose(file);
    return search.found;
}
