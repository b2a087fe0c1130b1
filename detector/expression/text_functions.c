/* Implements the functions on strings. Positions count characters, not bytes, as in CEL. */
#include "base/quantity.h"
#include "expression/functions.h"
#include "regex/regex.h"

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

/* A negative limit, like none, means as many as there are. */
static size_t limit_at(const Call *call, size_t position)
{
    int64_t limit = call->count > position ? call->arguments[position].integer : -1;
    return limit < 0 || limit > UINT32_MAX ? SIZE_MAX : (size_t)limit;
}

static Value apply_split(const Call *call)
{
    Value text = call->arguments[0];
    Value separator = call->arguments[1];
    const char *end = text.text + text.count;
    size_t most = limit_at(call, 2);
    ListBuilder parts = {.pool = call->pool};
    for (const char *at = text.text; most && (separator.count || at < end); at += separator.count) {
        const char *next = at;
        if (parts.count + 1 == most)
            next = NULL;
        else if (separator.count)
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

/* Empty text is found before each character, and at the end. */
static Value apply_replace(const Call *call)
{
    Value old = call->arguments[1];
    Value new = call->arguments[2];
    const char *at = call->arguments[0].text;
    const char *end = at + call->arguments[0].count;
    const char *copied = at;
    Text text = {.pool = call->pool};
    for (size_t left = limit_at(call, 3); left > 0; left--) {
        if (old.count && !(at = find_bytes(at, (size_t)(end - at), old.text, old.count)))
            break;
        text_add_bytes(&text, copied, (size_t)(at - copied));
        text_add_bytes(&text, new.text, new.count);
        copied = at += old.count;
        if (at == end)
            break;
        if (!old.count)
            next_code_point(&at);
    }
    text_add_bytes(&text, copied, (size_t)(end - copied));
    return value_built(&text);
}

static Value apply_last_index_of(const Call *call)
{
    Value text = call->arguments[0];
    Value part = call->arguments[1];
    for (size_t end = text.count; end + 1 > part.count; end--) {
        eval_spend(call->eval, part.count / 64);
        if (memcmp(text.text + end - part.count, part.text, part.count) == 0)
            return value_int((int64_t)count_code_points(text.text, end - part.count));
    }
    return value_int(-1);
}

static Value apply_matches(const Call *call)
{
    enum { MOST_WORK = 1000000 };
    Value text = call->arguments[0];
    Value pattern = call->arguments[1];
    Regex *regex = regex_compile(call->pool, pattern.text, pattern.count);
    if (!regex)
        return value_error(call->pool, pattern, "the pattern is malformed, or not supported");
    int64_t work = MOST_WORK;
    Answer answer = regex_search(regex, text.text, text.count, &work);
    eval_spend(call->eval, (size_t)(MOST_WORK - work) / 16);
    if (answer == ANSWER_CANNOT_TELL)
        return value_unknown(call->pool, "the text is too long to match against the pattern");
    return value_bool(answer == ANSWER_YES);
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

static Value apply_upper_or_lower_ascii(const Call *call)
{
    Text text = {.pool = call->pool};
    text_add_bytes(&text, call->arguments[0].text, call->arguments[0].count);
    for (size_t i = 0; i < text.length; i++)
        if (is_letter(text.bytes[i]))
            text.bytes[i] =
                (char)(*call->name == 'u' ? text.bytes[i] & ~0x20 : text.bytes[i] | 0x20);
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
    {"split", ".ss|i", apply_split},
    {"replace", ".sss|i", apply_replace},
    {"lastIndexOf", ".ss", apply_last_index_of},
    {"matches", ".ss", apply_matches},
    {"join", ".l|s", apply_join},
    {"upperAscii", ".s", apply_upper_or_lower_ascii},
    {"lowerAscii", ".s", apply_upper_or_lower_ascii},
    {"goDuration", "s", apply_go_duration},
    {0},
};
