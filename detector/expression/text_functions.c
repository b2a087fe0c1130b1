/* Implements the functions on strings. Positions count characters, not bytes, as in CEL. */
#include "base/quantity.h"
#include "expression/functions.h"

#include <inttypes.h>

static Value slice(Pool *pool, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    return (Value){
        .kind = VALUE_TEXT, .count = (uint32_t)length, .text = copy_bytes(pool, start, length)};
}

static Value apply_contains(const Call *call)
{
    Value text = call->arguments[0];
    Value part = call->arguments[1];
    return value_bool(find_bytes(text.text, text.count, part.text, part.count) != NULL);
}

static Value apply_starts_or_ends_with(const Call *call)
{
    Value text = call->arguments[0];
    Value part = call->arguments[1];
    size_t start = *call->name == 's' ? 0 : text.count - part.count;
    return value_bool(part.count <= text.count &&
                      memcmp(text.text + start, part.text, part.count) == 0);
}

static const char *character_at(Value text, int64_t position)
{
    const char *at = text.text;
    for (; position > 0 && at < text.text + text.count; position--)
        next_code_point(&at);
    return at;
}

/* A position past the end of the string means the end. In CEL it would be an error. */
static Value apply_substring(const Call *call)
{
    Value text = call->arguments[0];
    int64_t from = call->arguments[1].integer;
    int64_t to = call->count > 2 ? call->arguments[2].integer : INT64_MAX;
    return slice(call->pool, character_at(text, from), character_at(text, to > from ? to : from));
}

static Value apply_split(const Call *call)
{
    Value text = call->arguments[0];
    Value separator = call->arguments[1];
    const char *end = text.text + text.count;
    ListBuilder parts = {.pool = call->pool};
    for (const char *at = text.text; separator.count || at < end; at += separator.count) {
        const char *next = at;
        if (separator.count)
            next = find_bytes(at, (size_t)(end - at), separator.text, separator.count);
        else
            next_code_point(&next);
        list_add(&parts, slice(call->pool, at, next ? next : end));
        if (!next)
            break;
        at = next;
    }
    return list_finish(&parts);
}

static Value apply_join(const Call *call)
{
    Value list = call->arguments[0];
    Text text = {.pool = call->pool};
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i].kind != VALUE_TEXT && list.items[i].kind != VALUE_NULL)
            return value_wrong_type(call->pool, list.items[i], "a string");
        if (i > 0 && call->count > 1)
            text_add_bytes(&text, call->arguments[1].text, call->arguments[1].count);
        text_add_bytes(&text, list.items[i].count ? list.items[i].text : "", list.items[i].count);
    }
    return value_built(&text);
}

static Value apply_upper_ascii(const Call *call)
{
    Text text = {.pool = call->pool};
    text_add_bytes(&text, call->arguments[0].text, call->arguments[0].count);
    for (size_t i = 0; i < text.length; i++)
        if (is_letter(text.bytes[i]))
            text.bytes[i] &= ~0x20;
    return value_built(&text);
}

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

static const struct {
    const char *name;
    int64_t nanoseconds;
} units[] = {
    {"ns", 1},           {"us", MICROSECOND}, {"\u00b5s", MICROSECOND}, {"\u03bcs", MICROSECOND},
    {"ms", MILLISECOND}, {"s", SECOND},       {"m", 60LL * SECOND},     {"h", 3600LL * SECOND},
};

/* Returns the duration in nanoseconds, or -1 if it is not valid. */
static int64_t parse_duration(Pool *pool, const char *at)
{
    Quantity total = 0;
    while (*at) {
        size_t digits = strspn(at, "0123456789.");
        size_t letters = strcspn(at + digits, "0123456789.");
        const char *name = copy_bytes(pool, at + digits, letters);
        size_t unit = 0;
        while (unit < COUNT_OF(units) && !same_text(units[unit].name, name))
            unit++;
        Quantity amount;
        if (unit == COUNT_OF(units) || !quantity_parse(copy_bytes(pool, at, digits), &amount) ||
            amount / QUANTITY_ONE > INT64_MAX / units[unit].nanoseconds)
            return -1;
        total += amount * units[unit].nanoseconds / QUANTITY_ONE;
        at += digits + letters;
    }
    return total > INT64_MAX ? -1 : (int64_t)total;
}

static void add_in_unit(Text *text, int64_t amount, int64_t unit, const char *name)
{
    text_add_format(text, "%" PRId64 "%s", amount / unit, amount % unit ? "." : "");
    for (int64_t rest = amount % unit; rest; rest %= unit) {
        unit /= 10;
        text_add_format(text, "%" PRId64, rest / unit);
    }
    text_add(text, name);
}

static void add_duration(Text *text, int64_t nanoseconds)
{
    int64_t minutes = nanoseconds / SECOND / 60;
    if (minutes >= 60)
        add_in_unit(text, minutes / 60, 1, "h");
    if (minutes > 0)
        add_in_unit(text, minutes % 60, 1, "m");
    if (nanoseconds == 0 || nanoseconds >= SECOND)
        add_in_unit(text, nanoseconds % (60LL * SECOND), SECOND, "s");
    else if (nanoseconds >= MILLISECOND)
        add_in_unit(text, nanoseconds, MILLISECOND, "ms");
    else if (nanoseconds >= MICROSECOND)
        add_in_unit(text, nanoseconds, MICROSECOND, "\u00b5s");
    else
        add_in_unit(text, nanoseconds, 1, "ns");
}

/* Rewrites a duration as Go prints it: 90s becomes 1m30s. CEL's duration() prints only seconds. */
static Value apply_go_duration(const Call *call)
{
    const char *given = call->arguments[0].text;
    const char *unsigned_part = given + (*given == '-' || *given == '+');
    int64_t nanoseconds =
        same_text(unsigned_part, "0") ? 0 : parse_duration(call->pool, unsigned_part);
    if (nanoseconds < 0)
        return value_error(call->pool, call->arguments[0], "expected a duration, such as 1m30s");
    Text text = {.pool = call->pool};
    text_add(&text, *given == '-' && nanoseconds ? "-" : "");
    add_duration(&text, nanoseconds);
    return value_built(&text);
}

const Function text_functions[] = {
    {"contains", ".ss", apply_contains},
    {"startsWith", ".ss", apply_starts_or_ends_with},
    {"endsWith", ".ss", apply_starts_or_ends_with},
    {"substring", ".si|i", apply_substring},
    {"split", ".ss", apply_split},
    {"join", ".l|s", apply_join},
    {"upperAscii", ".s", apply_upper_ascii},
    {"goDuration", "s", apply_go_duration},
    {0},
};
