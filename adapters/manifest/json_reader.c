/* Follows JSON text from document to document and from item to item, as its pieces arrive. */
#include "manifest/json_reader.h"

enum { MAX_SIZE_WITHOUT_OBJECT = 64 * MIB };

#define TOO_MUCH_WITHOUT_OBJECT "more than the limit of 64 MiB went by without an object"

static void note_malformed(JsonReader *reader, const char *cause)
{
    fault_at(&reader->malformed, cursor_position(&reader->cursor), "%s", cause);
}

static ScannerResult scan(JsonReader *reader, JsonScanner *scanner, Position start)
{
    ScannerResult result = json_scanner_feed(scanner, &reader->cursor);
    if (result == SCANNER_MALFORMED)
        note_malformed(reader, scanner->cause);
    if (result == SCANNER_OVER_LIMIT)
        sink_stop(reader->sink, start, scanner->cause);
    return result;
}

static void begin_document(JsonReader *reader)
{
    reader->document_position = cursor_position(&reader->cursor);
    reader->document_offset = cursor_offset(&reader->cursor);
    if (*reader->cursor.at != '{')
        note_malformed(reader, *reader->cursor.at == '[' ? BARE_ARRAY : "expected an object");
    json_scanner_reset(&reader->document);
    reader->document.pauses_at_items = true;
    reader->has_items = false;
    reader->state = IN_DOCUMENT;
}

static void begin_items(JsonReader *reader)
{
    /*
     * If `items` is repeated, only the last should count. The earlier items have been passed on by
     * now, so the list has to be refused.
     */
    if (reader->has_items)
        sink_stop(reader->sink, cursor_position(&reader->cursor), ITEMS_REPEATED);
    reader->has_items = true;
    sink_begin_list(reader->sink, &reader->document);
    reader->state = BEFORE_FIRST_ITEM;
}

static void continue_document(JsonReader *reader)
{
    ScannerResult result = scan(reader, &reader->document, reader->document_position);
    if (result == SCANNER_AT_ITEMS) {
        begin_items(reader);
    } else if (result == SCANNER_DONE) {
        sink_add_document(reader->sink, &reader->document, reader->document_position);
        reader->state = BEFORE_DOCUMENT;
    }
}

static void continue_item(JsonReader *reader)
{
    if (scan(reader, &reader->item, reader->item_position) != SCANNER_DONE)
        return;
    sink_add_item(reader->sink, &reader->item, reader->item_position);
    reader->state = AFTER_ITEM;
}

/* The closing bracket is left for the document's scanner, which therefore sees an empty array. */
static void continue_between_items(JsonReader *reader)
{
    char next = *reader->cursor.at;
    if (next == ']' && reader->state != BEFORE_ITEM) {
        reader->state = IN_DOCUMENT;
    } else if (reader->state != AFTER_ITEM) {
        reader->item_position = cursor_position(&reader->cursor);
        json_scanner_reset(&reader->item);
        reader->state = IN_ITEM;
    } else if (next == ',') {
        reader->cursor.at++;
        reader->state = BEFORE_ITEM;
    } else {
        note_malformed(reader, "expected ',' or ']'");
    }
}

static void advance(JsonReader *reader)
{
    if (reader->state == IN_DOCUMENT)
        continue_document(reader);
    else if (reader->state == IN_ITEM)
        continue_item(reader);
    else if (!cursor_skip_space(&reader->cursor))
        return;
    else if (reader->state == BEFORE_DOCUMENT)
        begin_document(reader);
    else
        continue_between_items(reader);
}

static void limit_text_without_object(JsonReader *reader)
{
    size_t offset = cursor_offset(&reader->cursor);
    if (reader->objects_seen != reader->sink->objects) {
        reader->objects_seen = reader->sink->objects;
        reader->latest_object_offset = offset;
    }
    if (offset - reader->latest_object_offset > MAX_SIZE_WITHOUT_OBJECT)
        sink_stop(reader->sink, cursor_position(&reader->cursor), TOO_MUCH_WITHOUT_OBJECT);
}

static bool can_go_on(const JsonReader *reader)
{
    return !reader->sink->stopped && !is_faulty(&reader->malformed);
}

bool json_reader_feed(JsonReader *reader, const char *bytes, size_t length)
{
    if (!length)
        return can_go_on(reader);
    Cursor *cursor = &reader->cursor;
    cursor->at = bytes;
    cursor->end = bytes + length;
    cursor->end_offset += length;
    while (cursor->at < cursor->end && can_go_on(reader)) {
        advance(reader);
        limit_text_without_object(reader);
    }
    cursor->at = cursor->end = NULL;
    return can_go_on(reader);
}

void json_reader_finish(JsonReader *reader)
{
    if (is_faulty(&reader->malformed)) {
        sink_stop(reader->sink, reader->malformed.position, reader->malformed.cause);
    } else if (reader->state != BEFORE_DOCUMENT) {
        const char *excess =
            json_scanner_excess(reader->state == IN_ITEM ? &reader->item : &reader->document);
        Position end = cursor_position(&reader->cursor);
        end.line -= end.column == 1;
        sink_stop(reader->sink, end, excess ? excess : CUT_SHORT);
    }
}

void json_reader_free(JsonReader *reader)
{
    json_scanner_free(&reader->document);
    json_scanner_free(&reader->item);
}
