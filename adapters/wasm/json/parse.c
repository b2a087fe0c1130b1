/* Reads JSON text, with the same limits as jansson and errors at the same places. */
#include "json/scanner.h"

#include <stdbool.h>
#include <string.h>

enum { MAX_DEPTH = 2048 };

typedef struct {
    Scanner scanner;
    size_t flags;
} Parser;

/* The scanner's own fault, if it has one, says more. */
static json_t *fail(Parser *parser, const char *fault)
{
    if (!parser->scanner.fault)
        parser->scanner.fault = fault;
    return NULL;
}

static bool string_has_nul(const Scanner *scanner)
{
    return memchr(scanner->bytes, '\0', scanner->length) != NULL;
}

/* Each of these starts at its first token, and stops at its last. */
static json_t *parse_value(Parser *parser, int depth);

static json_t *parse_member(Parser *parser, json_t *object, int depth)
{
    Scanner *scanner = &parser->scanner;
    if (scanner->token != TOKEN_STRING)
        return fail(parser, "expected a key");
    const char *key = scanner->bytes;
    size_t length = scanner->length;
    if (string_has_nul(scanner))
        return fail(parser, "a key has \\u0000");
    if (parser->flags & JSON_REJECT_DUPLICATES && json_object_getn(object, key, length))
        return fail(parser, "duplicate object key");
    if (scan(scanner) != ':')
        return fail(parser, "expected a colon");
    scan(scanner);
    json_t *value = parse_value(parser, depth);
    json_object_setn_nocheck(object, key, length, value);
    return value;
}

static json_t *parse_item(Parser *parser, json_t *array, int depth)
{
    json_t *value = parse_value(parser, depth);
    json_array_append(array, value);
    return value;
}

static json_t *parse_children(Parser *parser, json_t *parent, int closing, int depth)
{
    if (scan(&parser->scanner) == closing)
        return parent;
    while ((closing == '}' ? parse_member : parse_item)(parser, parent, depth + 1)) {
        if (scan(&parser->scanner) == closing)
            return parent;
        if (parser->scanner.token != ',')
            return fail(parser, "expected a comma or a closing bracket");
        scan(&parser->scanner);
    }
    return NULL;
}

static json_t *parse_value(Parser *parser, int depth)
{
    const Scanner *scanner = &parser->scanner;
    if (depth > MAX_DEPTH)
        return fail(parser, "it is nested too deeply");
    switch (scanner->token) {
    case '{':
        return parse_children(parser, json_object(), '}', depth);
    case '[':
        return parse_children(parser, json_array(), ']', depth);
    case TOKEN_STRING:
        if (!(parser->flags & JSON_ALLOW_NUL) && string_has_nul(scanner))
            return fail(parser, "a string has \\u0000");
        return json_stringn_nocheck(scanner->bytes, scanner->length);
    case TOKEN_SCALAR:
        return scanner->scalar;
    default:
        return fail(parser, "expected a value");
    }
}

static json_t *parse_document(Parser *parser)
{
    int first = scan(&parser->scanner);
    if (!(parser->flags & JSON_DECODE_ANY) && first != '{' && first != '[')
        return fail(parser, "expected an opening bracket");
    json_t *json = parse_value(parser, 1);
    if (json && scan(&parser->scanner) != TOKEN_END)
        return fail(parser, "expected the end of the text");
    return json;
}

/* Columns count characters, and the position counts bytes. */
static json_error_t locate_fault(const Scanner *scanner, const char *text)
{
    json_error_t error = {.line = 1, .position = (int)(scanner->at - text), .text = scanner->fault};
    for (; text < scanner->at; text++) {
        error.line += *text == '\n';
        error.column = *text == '\n' ? 0 : error.column + ((*text & 0xC0) != 0x80);
    }
    return error;
}

json_t *json_loadb(const char *text, size_t length, size_t flags, json_error_t *error)
{
    Parser parser = {{.at = text, .end = text + length}, flags};
    json_t *json = parse_document(&parser);
    if (!json && error)
        *error = locate_fault(&parser.scanner, text);
    return json;
}
