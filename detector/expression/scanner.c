/* Reads the symbols, names, numbers and strings of an expression. */
#include "expression/scanner.h"

#include <errno.h>
#include <stdlib.h>

void scan_fail(const Scanner *scanner, int offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = format_list(scanner->pool, format, arguments);
    va_end(arguments);
    pool_fail_at(scanner->pool, scanner->pointer, offset, "%s", cause);
}

int scan_offset(Scanner *scanner)
{
    scanner->at += strspn(scanner->at, " \t\r\n");
    return (int)(scanner->at - scanner->text);
}

bool scan_symbol(Scanner *scanner, const char *symbol)
{
    scan_offset(scanner);
    if (!starts_with(scanner->at, symbol))
        return false;
    const char *after = scanner->at + strlen(symbol);
    if (is_letter(*symbol) && is_name_character(*after))
        return false;
    scanner->at = after;
    return true;
}

void scan_require(Scanner *scanner, const char *symbol)
{
    if (!scan_symbol(scanner, symbol))
        scan_fail(scanner, scan_offset(scanner), "expected \"%s\" in the expression", symbol);
}

const char *scan_name(Scanner *scanner)
{
    scan_offset(scanner);
    const char *start = scanner->at;
    while (!is_digit(*start) && is_name_character(*scanner->at))
        scanner->at++;
    size_t length = (size_t)(scanner->at - start);
    return length ? copy_bytes(scanner->pool, start, length) : NULL;
}

static const char *skip_digits(const char *at)
{
    return at + strspn(at, "0123456789");
}

static const char *end_of_real(const char *at)
{
    if (*at == '.' && is_digit(at[1]))
        at = skip_digits(at + 1);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
    return is_digit(*digits) ? skip_digits(digits) : at;
}

static Value scan_number(Scanner *scanner)
{
    int offset = scan_offset(scanner);
    const char *start = scanner->at;
    const char *whole = skip_digits(start + (*start == '-'));
    scanner->at = end_of_real(whole);
    errno = 0;
    Value number = value_int(strtoll(start, NULL, 10));
    bool valid = errno == 0;
    if (scanner->at != whole) {
        /* JSON needs a digit before the point, and CEL does not. */
        const char *text = format_text(scanner->pool, "%s%.*s", *start == '.' ? "0" : "",
                                       (int)(scanner->at - start), start);
        json_t *real = parse_json(scanner->pool, text, strlen(text), NULL);
        number = value_real(json_number_value(real));
        valid = real != NULL;
    }
    if (!valid || is_name_character(*scanner->at))
        scan_fail(scanner, offset, "this is not a decimal number that fits in 64 bits");
    return number;
}

static uint32_t scan_escape(Scanner *scanner)
{
    static const char letters[] = "nrt\\'\"";
    static const char characters[] = "\n\r\t\\'\"";
    const char *letter = *scanner->at ? strchr(letters, *scanner->at) : NULL;
    if (letter) {
        scanner->at++;
        return (uint32_t)characters[letter - letters];
    }
    if (*scanner->at == 'u' && strspn(scanner->at + 1, "0123456789abcdefABCDEF") >= 4) {
        unsigned long code = strtoul(copy_bytes(scanner->pool, scanner->at + 1, 4), NULL, 16);
        scanner->at += 5;
        if (code < 0xD800 || code > 0xDFFF)
            return (uint32_t)code;
    }
    scan_fail(scanner, (int)(scanner->at - scanner->text), "unknown escape in a string");
}

static Value scan_string(Scanner *scanner)
{
    int offset = scan_offset(scanner);
    char quote = *scanner->at++;
    Text text = {.pool = scanner->pool};
    while (*scanner->at != quote) {
        if (!*scanner->at || *scanner->at == '\n')
            scan_fail(scanner, offset, "this string is not closed");
        if (*scanner->at++ == '\\')
            text_add_code_point(&text, scan_escape(scanner));
        else
            text_add_bytes(&text, scanner->at - 1, 1);
    }
    scanner->at++;
    return value_built(&text);
}

bool scan_literal(Scanner *scanner, Value *literal)
{
    scan_offset(scanner);
    const char *at = scanner->at;
    if (is_digit(at[*at == '-' || *at == '.']))
        *literal = scan_number(scanner);
    else if (*at == '"' || *at == '\'')
        *literal = scan_string(scanner);
    else if (scan_symbol(scanner, "true") || scan_symbol(scanner, "false"))
        *literal = value_bool(*at == 't');
    else if (scan_symbol(scanner, "null"))
        *literal = NULL_VALUE;
    else
        return false;
    return true;
}
