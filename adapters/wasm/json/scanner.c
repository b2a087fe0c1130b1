/* Cuts JSON text into tokens, and refuses what jansson refuses. */
#include "json/scanner.h"

#include "arena.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

enum { HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_BITS = 0x3FF };

static const char escape_letters[] = "\"\\/bfnrt";
static const char escaped_bytes[] = "\"\\/\b\f\n\r\t";

static int refuse(Scanner *scanner, const char *fault)
{
    scanner->fault = fault;
    return TOKEN_INVALID;
}

static int peek(const Scanner *scanner)
{
    return scanner->at < scanner->end ? (unsigned char)*scanner->at : -1;
}

static bool accept(Scanner *scanner, const char *set)
{
    bool found = peek(scanner) > 0 && strchr(set, peek(scanner));
    scanner->at += found;
    return found;
}

/* The bytes in the next character, or 0 if there is none or it is not valid UTF-8. */
static size_t character_length(const Scanner *scanner)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    int lead = peek(scanner);
    if (lead < 0x80)
        return lead >= 0;
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead >= 0xF8 || length > (size_t)(scanner->end - scanner->at))
        return 0;
    uint32_t code = lead & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if ((scanner->at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (scanner->at[i] & 0x3F);
    }
    bool is_surrogate = code >= HIGH_SURROGATE && code <= LOW_SURROGATE + SURROGATE_BITS;
    return code < smallest[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

/* Pass over what follows a backslash. */
static bool skip_escape(Scanner *scanner)
{
    if (!accept(scanner, "u"))
        return accept(scanner, escape_letters);
    for (int i = 0; i < 4; i++)
        if (!accept(scanner, "0123456789abcdefABCDEF"))
            return false;
    return true;
}

static uint32_t read_code_unit(const char **at)
{
    const char *digits = *at + 2;
    *at = digits + 4;
    return strtoul((char[]){digits[0], digits[1], digits[2], digits[3], '\0'}, NULL, 16);
}

/* Read one \u escape, or the two of a surrogate pair. */
static bool read_code_point(const char **at, uint32_t *code)
{
    *code = read_code_unit(at);
    if ((*code & ~SURROGATE_BITS) != HIGH_SURROGATE)
        return (*code & ~SURROGATE_BITS) != LOW_SURROGATE;
    uint32_t low = strncmp(*at, "\\u", 2) == 0 ? read_code_unit(at) : 0;
    *code = 0x10000 + ((*code & SURROGATE_BITS) << 10 | (low & SURROGATE_BITS));
    return (low & ~SURROGATE_BITS) == LOW_SURROGATE;
}

static char *write_utf8(char *out, uint32_t code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(more ? 0xFF80 >> more | code >> 6 * more : code);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

static int replace_escapes(Scanner *scanner)
{
    char *start = arena_alloc(scanner->length);
    char *out = start;
    for (const char *at = scanner->bytes; at < scanner->bytes + scanner->length;) {
        uint32_t code;
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at[1] != 'u') {
            *out++ = escaped_bytes[strchr(escape_letters, at[1]) - escape_letters];
            at += 2;
        } else if (read_code_point(&at, &code)) {
            out = write_utf8(out, code);
        } else {
            return refuse(scanner, "a string has half of a surrogate pair");
        }
    }
    scanner->bytes = start;
    scanner->length = (size_t)(out - start);
    return TOKEN_STRING;
}

static const char *after_plain_ascii(const char *at, const char *end)
{
    while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

static int scan_string(Scanner *scanner)
{
    bool has_escapes = false;
    scanner->bytes = ++scanner->at;
    for (;;) {
        scanner->at = after_plain_ascii(scanner->at, scanner->end);
        int c = peek(scanner);
        if (c == '"')
            break;
        if (c < ' ')
            return refuse(scanner, "a string is not closed, or has a control character");
        size_t length = character_length(scanner);
        if (!length)
            return refuse(scanner, "a string is not UTF-8");
        scanner->at += length;
        has_escapes = has_escapes || c == '\\';
        if (c == '\\' && !skip_escape(scanner)) {
            scanner->at += character_length(scanner) > 0;
            return refuse(scanner, "a string has an invalid escape");
        }
    }
    scanner->length = (size_t)(scanner->at++ - scanner->bytes);
    return has_escapes ? replace_escapes(scanner) : TOKEN_STRING;
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static bool skip_digits(Scanner *scanner)
{
    const char *start = scanner->at;
    while (is_digit(peek(scanner)))
        scanner->at++;
    return scanner->at > start;
}

static bool skip_number(Scanner *scanner, bool *is_real)
{
    accept(scanner, "-");
    if (accept(scanner, "0") ? is_digit(peek(scanner)) : !skip_digits(scanner))
        return false;
    *is_real = accept(scanner, ".");
    if (*is_real && !skip_digits(scanner))
        return false;
    if (!accept(scanner, "eE"))
        return true;
    *is_real = true;
    accept(scanner, "+-");
    return skip_digits(scanner);
}

static json_t *integer_from(const char *text, size_t length)
{
    char digits[sizeof "-9223372036854775808"] = {0};
    if (length >= sizeof digits)
        return NULL;
    errno = 0;
    json_int_t number = strtoll(memcpy(digits, text, length), NULL, 10);
    return errno ? NULL : json_integer(number);
}

static int scan_number(Scanner *scanner)
{
    const char *start = scanner->at;
    bool is_real;
    if (!skip_number(scanner, &is_real))
        return refuse(scanner, "a number is malformed");
    size_t length = (size_t)(scanner->at - start);
    scanner->scalar =
        is_real ? json_real(host_parse_real(start, length)) : integer_from(start, length);
    return scanner->scalar ? TOKEN_SCALAR : refuse(scanner, "a number is too large");
}

static bool is_letter(int c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_word(const char *start, const char *end, const char *word)
{
    return (size_t)(end - start) == strlen(word) && memcmp(start, word, strlen(word)) == 0;
}

static int scan_word(Scanner *scanner)
{
    const char *start = scanner->at;
    while (is_letter(peek(scanner)))
        scanner->at++;
    scanner->scalar = is_word(start, scanner->at, "true")    ? json_true()
                      : is_word(start, scanner->at, "false") ? json_false()
                      : is_word(start, scanner->at, "null")  ? json_null()
                                                             : NULL;
    return scanner->scalar ? TOKEN_SCALAR : refuse(scanner, "a word is not true, false or null");
}

static int scan_token(Scanner *scanner)
{
    int c;
    while ((c = peek(scanner)) == ' ' || c == '\n' || c == '\t' || c == '\r')
        scanner->at++;
    if (c == '"')
        return scan_string(scanner);
    if (c == ':' || c == ',' || c == '{' || c == '}' || c == '[' || c == ']')
        return *scanner->at++;
    if (c == '-' || is_digit(c))
        return scan_number(scanner);
    if (is_letter(c))
        return scan_word(scanner);
    if (c < 0)
        return TOKEN_END;
    scanner->at += character_length(scanner);
    return refuse(scanner, "a character is out of place");
}

int scan(Scanner *scanner)
{
    return scanner->token = scan_token(scanner);
}
