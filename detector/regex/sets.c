/* Parses the parts of a pattern that match one character: literals, escapes and classes. */
#include "regex/syntax.h"

enum { LAST_CODE_POINT = 0x10FFFF };

typedef struct {
    const char *name;
    const char *negated_name;
    const char *bounds; /* The first and last character of each range, in rising order. */
} NamedClass;

static const NamedClass named_classes[] = {
    {"\\d", "\\D", "09"},
    {"\\s", "\\S", "\t\n\f\r  "},
    {"\\w", "\\W", "09AZ__az"},
    {"[:alnum:]", "[:^alnum:]", "09AZaz"},
    {"[:alpha:]", "[:^alpha:]", "AZaz"},
    {"[:blank:]", "[:^blank:]", "\t\t  "},
    {"[:digit:]", "[:^digit:]", "09"},
    {"[:graph:]", "[:^graph:]", "!~"},
    {"[:lower:]", "[:^lower:]", "az"},
    {"[:print:]", "[:^print:]", " ~"},
    {"[:punct:]", "[:^punct:]", "!/:@[`{~"},
    {"[:space:]", "[:^space:]", "\t\r  "},
    {"[:upper:]", "[:^upper:]", "AZ"},
    {"[:word:]", "[:^word:]", "09AZ__az"},
    {"[:xdigit:]", "[:^xdigit:]", "09AFaf"},
};

static void add_range(Pool *pool, CharacterSet *set, uint32_t first, uint32_t last)
{
    *PUSH(pool, set->ranges, set->count) = (CharacterRange){first, last};
}

static void add_class(Pool *pool, CharacterSet *set, const char *bounds, bool negated)
{
    uint32_t gap_start = 0;
    for (const unsigned char *range = (const unsigned char *)bounds; *range; range += 2) {
        add_range(pool, set, negated ? gap_start : range[0], negated ? range[0] - 1U : range[1]);
        gap_start = range[1] + 1U;
    }
    if (negated)
        add_range(pool, set, gap_start, LAST_CODE_POINT);
}

static bool read_named_class(PatternReader *reader, CharacterSet *set)
{
    for (size_t i = 0; i < COUNT_OF(named_classes); i++) {
        const NamedClass *named = &named_classes[i];
        bool negated = starts_with(reader->at, named->negated_name);
        if (negated || starts_with(reader->at, named->name)) {
            reader->at += strlen(negated ? named->negated_name : named->name);
            add_class(reader->pool, set, named->bounds, negated);
            return true;
        }
    }
    return false;
}

/* What follows \x: two digits, or any number of them in braces. */
static uint32_t read_hexadecimal(PatternReader *reader)
{
    bool braced = *reader->at == '{';
    reader->at += braced;
    size_t digits = strspn(reader->at, "0123456789abcdefABCDEF");
    if (braced ? digits == 0 || digits > 6 || reader->at[digits] != '}' : digits < 2) {
        reader->failed = true;
        return 0;
    }
    uint32_t value = 0;
    for (size_t i = 0; i < (braced ? digits : 2); i++, reader->at++)
        value = value * 16 + (is_digit(*reader->at) ? 0U : 9U) + (*reader->at & 0xFU);
    reader->at += braced;
    reader->failed |= value > LAST_CODE_POINT;
    return value;
}

static uint32_t read_character(PatternReader *reader)
{
    static const char letters[] = "afnrtv";
    static const unsigned char controls[] = "\a\f\n\r\t\v";
    bool escaped = *reader->at == '\\';
    reader->at += escaped;
    char first = *reader->at;
    if (!first) {
        reader->failed = true;
        return 0;
    }
    uint32_t character = next_code_point(&reader->at);
    if (!escaped)
        return character;
    if (first == 'x')
        return read_hexadecimal(reader);
    const char *letter = strchr(letters, first);
    if (letter)
        return controls[letter - letters];
    reader->failed |= is_letter(first) || is_digit(first) || character > 0x7F;
    return character;
}

static void read_range(PatternReader *reader, CharacterSet *set)
{
    reader->failed |= starts_with(reader->at, "[:");
    uint32_t first = read_character(reader);
    uint32_t last = first;
    if (reader->at[0] == '-' && reader->at[1] != ']') {
        reader->at++;
        last = read_character(reader);
    }
    reader->failed |= last < first;
    add_range(reader->pool, set, first, last);
}

static void read_brackets(PatternReader *reader, CharacterSet *set)
{
    set->negated = reader->at[1] == '^';
    reader->at += 1 + set->negated;
    /* A ] that comes first is a literal. */
    do {
        if (!read_named_class(reader, set))
            read_range(reader, set);
    } while (!reader->failed && *reader->at != ']');
    reader->at += !reader->failed;
}

CharacterSet regex_read_set(PatternReader *reader)
{
    CharacterSet set = {0};
    if (*reader->at == '[') {
        read_brackets(reader, &set);
    } else if (*reader->at == '.') {
        reader->at++;
        add_class(reader->pool, &set, "\n\n", true);
    } else if (!read_named_class(reader, &set)) {
        uint32_t character = read_character(reader);
        add_range(reader->pool, &set, character, character);
    }
    return set;
}

bool regex_set_has(const CharacterSet *set, uint32_t character)
{
    for (size_t i = 0; i < set->count; i++)
        if (character >= set->ranges[i].first && character <= set->ranges[i].last)
            return !set->negated;
    return set->negated;
}
