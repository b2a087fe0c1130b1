/*
 * Finds the end of one JSON value in text that arrives in pieces, without building a tree.
 *
 * It checks the syntax, makes a compact copy without white space, and records a span for each value
 * in the top levels. It leaves the parser to check that strings are UTF-8 and that numbers are in
 * range.
 */
#ifndef ADAPTERS_JSON_SCANNER_H
#define ADAPTERS_JSON_SCANNER_H

#include "manifest/cursor.h"
#include "manifest/fault.h"

enum {
    OUTLINE_DEPTH = 4,        /* Deep enough for metadata.ownerReferences[].uid. */
    MAX_FRAMED_DEPTH = 10240, /* An API server stores objects up to 10,000 levels deep. */
};

/* Where a value lies in the compact text. The spans of its descendants come right after it. */
typedef struct {
    uint32_t key; /* The opening quote of its key, if it is in an object. */
    uint32_t start;
    uint32_t end;
    uint32_t next; /* The index of the span after its last descendant; 0 while it is open. */
} Span;

typedef enum {
    EXPECT_VALUE,
    EXPECT_FIRST_ITEM,
    EXPECT_KEY,
    EXPECT_FIRST_KEY,
    EXPECT_COLON,
    EXPECT_COMMA,
    INSIDE_STRING,
    INSIDE_ESCAPE,
    INSIDE_WORD,
} ScannerState;

typedef enum {
    SCANNER_NEEDS_MORE,
    SCANNER_DONE,
    SCANNER_AT_ITEMS,
    SCANNER_MALFORMED,
    SCANNER_OVER_LIMIT,
} ScannerResult;

/* Initialize it with {0}. */
typedef struct {
    bool pauses_at_items; /* Stop after the "[" of a top-level "items". */
    Buffer text;
    Span *spans;
    size_t span_count;
    size_t span_capacity;
    size_t values;
    size_t deepest;
    const char *cause; /* Why it is malformed or over a limit. */

    ScannerResult result;
    ScannerState state;
    const char *uncopied; /* The start of what has been scanned but not yet copied to `text`. */
    bool in_key;
    int hex_digits_due;
    uint32_t token_start; /* Where the latest key, number, true, false or null starts. */
    uint32_t open_spans[OUTLINE_DEPTH + 1];
    size_t depth;
    char closers[MAX_FRAMED_DEPTH];
} JsonScanner;

/* Scan on from the cursor. It ends up after what was scanned, or at the byte that is wrong. */
ScannerResult json_scanner_feed(JsonScanner *scanner, Cursor *cursor);
/* Reset the scanner and scan a text that is in one piece. */
ScannerResult json_scanner_read(JsonScanner *scanner, const char *text, size_t length);
/* The message for a limit that the value has exceeded so far, or NULL. */
const char *json_scanner_excess(const JsonScanner *scanner);
/* Get ready for another value. */
void json_scanner_reset(JsonScanner *scanner);
void json_scanner_free(JsonScanner *scanner);

#endif
