/* Implements the JSON scanner as a state machine that can pause at any byte. */
#include "manifest/json_scanner.h"

#include <ctype.h>
#include <endian.h>

#define DIGITS "0123456789"
#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The text is scanned in strides of this many bytes, and the size limit is checked after each. */
enum { STRIDE = 64 * 1024 };

static uint32_t compact_offset(const JsonScanner *scanner, const char *at)
{
    return (uint32_t)(scanner->text.length + (size_t)(at - scanner->uncopied));
}

static void copy_up_to(JsonScanner *scanner, const char *at)
{
    buffer_add(&scanner->text, scanner->uncopied, (size_t)(at - scanner->uncopied));
    scanner->uncopied = at;
}

/* Each function below that returns a `const char *` returns the place where scanning continues. */
static const char *refuse(JsonScanner *scanner, const char *at, const char *cause)
{
    scanner->result = SCANNER_MALFORMED;
    scanner->cause = cause;
    return at;
}

static void open_span(JsonScanner *scanner, const char *at)
{
    if (scanner->span_count == scanner->span_capacity) {
        scanner->span_capacity = scanner->span_capacity * 2 + 64;
        scanner->spans = xrealloc(scanner->spans, scanner->span_capacity, sizeof(Span));
    }
    scanner->open_spans[scanner->depth] = (uint32_t)scanner->span_count;
    scanner->spans[scanner->span_count++] =
        (Span){.key = scanner->token_start, .start = compact_offset(scanner, at)};
}

static inline const char *end_value(JsonScanner *scanner, const char *after)
{
    scanner->state = EXPECT_COMMA;
    if (scanner->depth > OUTLINE_DEPTH)
        return after;
    Span *span = &scanner->spans[scanner->open_spans[scanner->depth]];
    span->end = compact_offset(scanner, after);
    span->next = (uint32_t)scanner->span_count;
    if (scanner->depth == 0)
        scanner->result = SCANNER_DONE;
    return after;
}

/* Finds a quote, a backslash or a control character, looking at eight bytes at a time. */
static inline const char *skip_plain_text(const char *at, const char *end)
{
    for (uint64_t word; end - at >= (long)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t borrows = (word - EVERY_BYTE(' ')) | ((word ^ EVERY_BYTE('"')) - EVERY_BYTE(1)) |
                           ((word ^ EVERY_BYTE('\\')) - EVERY_BYTE(1));
        uint64_t found = borrows & ~word & EVERY_BYTE(0x80);
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    return at;
}

static inline const char *continue_string(JsonScanner *scanner, const char *at, const char *end)
{
    at = skip_plain_text(at, end);
    if (at == end || *at == '\\') {
        scanner->state = at == end ? INSIDE_STRING : INSIDE_ESCAPE;
        return at + (at < end);
    }
    if (*at != '"')
        return refuse(scanner, at, "a line break or control character inside a string");
    if (!scanner->in_key)
        return end_value(scanner, at + 1);
    bool colon_follows = end - at > 1 && at[1] == ':';
    scanner->state = colon_follows ? EXPECT_VALUE : EXPECT_COLON;
    return at + 1 + colon_follows;
}

static const char *continue_escape(JsonScanner *scanner, const char *at)
{
    if (scanner->hex_digits_due ? !isxdigit((unsigned char)*at)
                                : !strchr("\"\\/bfnrtu", *at) || !*at)
        return refuse(scanner, at, "an invalid escape inside a string");
    if (scanner->hex_digits_due)
        scanner->hex_digits_due--;
    else if (*at == 'u')
        scanner->hex_digits_due = 4;
    if (!scanner->hex_digits_due)
        scanner->state = INSIDE_STRING;
    return at + 1;
}

static bool skip_digits(const char **text)
{
    size_t count = strspn(*text, DIGITS);
    *text += count;
    return count > 0;
}

static bool is_json_number(const char *text)
{
    text += *text == '-';
    if (*text == '0')
        text++;
    else if (!skip_digits(&text))
        return false;
    if (*text == '.') {
        text++;
        if (!skip_digits(&text))
            return false;
    }
    if (*text != 'e' && *text != 'E')
        return !*text;
    text += text[1] == '+' || text[1] == '-' ? 2 : 1;
    return skip_digits(&text) && !*text;
}

static const char *continue_word(JsonScanner *scanner, const char *at, const char *end)
{
    scanner->state = INSIDE_WORD;
    while (at < end && (isalnum((unsigned char)*at) || *at == '-' || *at == '+' || *at == '.'))
        at++;
    if (at == end)
        return at;
    copy_up_to(scanner, at);
    const char *word = scanner->text.bytes + scanner->token_start;
    if (is_json_number(word) || same_text(word, "true") || same_text(word, "false") ||
        same_text(word, "null"))
        return end_value(scanner, at);
    return refuse(scanner, at, "expected a value");
}

static bool is_at_items(JsonScanner *scanner, const char *at)
{
    if (!scanner->pauses_at_items || scanner->depth != 1 || scanner->closers[0] != '}')
        return false;
    copy_up_to(scanner, at);
    return same_text(scanner->text.bytes + scanner->token_start, "\"items\":");
}

static inline const char *open_collection(JsonScanner *scanner, const char *at)
{
    if (scanner->depth == MAX_FRAMED_DEPTH) {
        scanner->result = SCANNER_OVER_LIMIT;
        return at;
    }
    if (*at == '[' && is_at_items(scanner, at))
        scanner->result = SCANNER_AT_ITEMS;
    scanner->state = *at == '{' ? EXPECT_FIRST_KEY : EXPECT_FIRST_ITEM;
    scanner->closers[scanner->depth++] = *at == '{' ? '}' : ']';
    if (scanner->depth > scanner->deepest)
        scanner->deepest = scanner->depth;
    return at + 1;
}

static inline const char *close_collection(JsonScanner *scanner, const char *at)
{
    scanner->depth--;
    return end_value(scanner, at + 1);
}

static inline const char *begin_value(JsonScanner *scanner, const char *at, const char *end)
{
    scanner->values++;
    if (scanner->depth <= OUTLINE_DEPTH)
        open_span(scanner, at);
    if (*at == '{' || *at == '[')
        return open_collection(scanner, at);
    scanner->in_key = false;
    if (*at == '"')
        return continue_string(scanner, at + 1, end);
    scanner->token_start = compact_offset(scanner, at);
    return continue_word(scanner, at, end);
}

static inline const char *begin_key(JsonScanner *scanner, const char *at, const char *end)
{
    if (*at != '"')
        return refuse(scanner, at, "expected a key in double quotes");
    scanner->in_key = true;
    scanner->token_start = compact_offset(scanner, at);
    return continue_string(scanner, at + 1, end);
}

static inline const char *follow_value(JsonScanner *scanner, const char *at)
{
    char closer = scanner->closers[scanner->depth - 1];
    if (*at == closer)
        return close_collection(scanner, at);
    if (*at != ',')
        return refuse(scanner, at, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    scanner->state = closer == '}' ? EXPECT_KEY : EXPECT_VALUE;
    return at + 1;
}

static inline const char *step(JsonScanner *scanner, const char *at, const char *end)
{
    switch (scanner->state) {
    case EXPECT_FIRST_ITEM:
        return *at == ']' ? close_collection(scanner, at) : begin_value(scanner, at, end);
    case EXPECT_VALUE:
        return begin_value(scanner, at, end);
    case EXPECT_FIRST_KEY:
        return *at == '}' ? close_collection(scanner, at) : begin_key(scanner, at, end);
    case EXPECT_KEY:
        return begin_key(scanner, at, end);
    case EXPECT_COLON:
        scanner->state = EXPECT_VALUE;
        return *at == ':' ? at + 1 : refuse(scanner, at, "expected ':' after a key");
    case EXPECT_COMMA:
        return follow_value(scanner, at);
    case INSIDE_STRING:
        return continue_string(scanner, at, end);
    case INSIDE_ESCAPE:
        return continue_escape(scanner, at);
    default:
        return continue_word(scanner, at, end);
    }
}

static void take_stride(JsonScanner *scanner, Cursor *cursor)
{
    const char *at = scanner->uncopied = cursor->at;
    const char *end = cursor->end - at > STRIDE ? at + STRIDE : cursor->end;
    while (at < end && scanner->result == SCANNER_NEEDS_MORE) {
        if (is_json_space(*at) && scanner->state < INSIDE_STRING) {
            copy_up_to(scanner, at);
            cursor->at = at;
            cursor_skip_space(cursor);
            at = scanner->uncopied = cursor->at;
        } else {
            at = step(scanner, at, end);
        }
    }
    copy_up_to(scanner, at);
    cursor->at = at;
}

ScannerResult json_scanner_feed(JsonScanner *scanner, Cursor *cursor)
{
    scanner->result = SCANNER_NEEDS_MORE;
    while (cursor->at < cursor->end && scanner->result == SCANNER_NEEDS_MORE) {
        take_stride(scanner, cursor);
        if (scanner->text.length > MAX_OBJECT_SIZE)
            scanner->result = SCANNER_OVER_LIMIT;
    }
    if (scanner->result == SCANNER_OVER_LIMIT)
        scanner->cause = json_scanner_excess(scanner);
    return scanner->result;
}

ScannerResult json_scanner_read(JsonScanner *scanner, const char *text, size_t length)
{
    json_scanner_reset(scanner);
    return json_scanner_feed(scanner, &(Cursor){text, text + length, length});
}

const char *json_scanner_excess(const JsonScanner *scanner)
{
    if (scanner->deepest > MAX_FILE_NESTING)
        return TOO_DEEP;
    if (scanner->text.length > MAX_OBJECT_SIZE)
        return TOO_LARGE;
    return scanner->values > MAX_VALUES ? TOO_MANY_VALUES : NULL;
}

void json_scanner_reset(JsonScanner *scanner)
{
    scanner->text.length = scanner->span_count = 0;
    scanner->values = scanner->depth = scanner->deepest = 0;
    scanner->state = EXPECT_VALUE;
    scanner->hex_digits_due = 0;
}

void json_scanner_free(JsonScanner *scanner)
{
    buffer_free(&scanner->text);
    free(scanner->spans);
}
