/* Converts between JSON text and jansson's values, within the readers' limits. */
#include "manifest/json_text.h"

static size_t count_byte(const char *text, size_t length, char byte)
{
    size_t count = 0;
    for (const char *end = text + length; (text = memchr(text, byte, (size_t)(end - text))); text++)
        count++;
    return count;
}

/* The message for a limit that the text exceeds, or NULL. A small text needs no scan. */
static const char *excess_of(const char *text, size_t length)
{
    if (length <= 2 * MAX_VALUES &&
        count_byte(text, length, '{') + count_byte(text, length, '[') <= MAX_FILE_NESTING)
        return NULL;
    JsonScanner scanner = {0};
    json_scanner_read(&scanner, text, length);
    const char *excess = json_scanner_excess(&scanner);
    json_scanner_free(&scanner);
    return excess;
}

static const char *cause_of(const json_error_t *error)
{
    switch (json_error_code(error)) {
    case json_error_numeric_overflow:
        return "a number is too large to be read";
    case json_error_null_byte_in_key:
        return "a key holds a NUL character";
    case json_error_invalid_utf8:
        return "a string is not valid UTF-8";
    case json_error_premature_end_of_input:
        return CUT_SHORT;
    default:
        return starts_with(error->text, "invalid Unicode") ? "a string holds half a surrogate pair"
                                                           : "the text is not a valid JSON object";
    }
}

json_t *json_text_parse(const char *text, size_t length, RepeatedKeys repeats, const char **cause)
{
    *cause = excess_of(text, length);
    if (*cause)
        return NULL;
    json_error_t error;
    size_t flags = JSON_ALLOW_NUL | (repeats == REPEATED_KEY_FAILS ? JSON_REJECT_DUPLICATES : 0);
    json_t *json = json_loadb(text, length, flags, &error);
    if (!json)
        *cause = cause_of(&error);
    return json;
}

static int add_piece(const char *bytes, size_t length, void *text)
{
    buffer_add(text, bytes, length);
    return 0;
}

bool json_text_outline(JsonScanner *scanner, const json_t *json)
{
    Buffer text = {0};
    json_dump_callback(json, add_piece, &text, JSON_COMPACT | JSON_ENCODE_ANY);
    buffer_add_text(&text, "\n"); /* The scanner knows a number has ended only at the next byte. */
    ScannerResult result = json_scanner_read(scanner, text.bytes, text.length);
    buffer_free(&text);
    return result == SCANNER_DONE;
}

json_t *json_text_number(double value)
{
    bool whole = value > -0x1p63 && value < 0x1p63 && value == (double)(json_int_t)value;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}
