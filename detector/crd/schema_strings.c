/* Validates strings against minLength, maxLength, pattern and format. */
#include "crd/schema_check.h"

enum { MAX_PATTERNS = 100 };

typedef struct CompiledPattern {
    const char *source;
    Regex *regex;
} CompiledPattern;

/*
 * Two patterns approximate the server's check of a format. A string that matches `surely` is valid,
 * one that does not match `possibly` is invalid, and any other is uncertain.
 */
typedef struct {
    const char *name; /* Without dashes, which the server ignores. */
    const char *surely;
    const char *possibly;
} Format;

#define LEAP_YEAR "(\\d\\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
#define DAY "((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
#define DATE "(\\d{4}-" DAY "|" LEAP_YEAR "-02-29)"
#define CLOCK "[Tt]([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d"
#define ZONE "([Zz]|[+-]\\d\\d:\\d\\d)"
#define OCTET "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define IPV4 OCTET "(\\." OCTET "){3}"
#define HEX "[[:xdigit:]]"
#define GROUPS(most) "(" HEX "{1,4}(:" HEX "{1,4}){0," most "})?"
#define IPV6 "(" HEX "{1,4}(:" HEX "{1,4}){7}|" GROUPS("3") "::" GROUPS("2") ")"
#define UUID(version, variant)                                                                     \
    "^" HEX "{8}-?" HEX "{4}-?" version HEX "{3}-?" variant HEX "{3}-?" HEX "{12}$"
#define BASE64 "[A-Za-z0-9+/]"
#define EXACTLY(pattern) pattern, pattern

static const Format formats[] = {
    {"date", EXACTLY("^" DATE "$")},
    {"datetime", "^" DATE CLOCK "(\\.\\d+)?" ZONE "$", "^" DATE CLOCK "(.\\d+)?" ZONE "($|[Tt])"},
    {"duration", "^(\\d{1,5}(ns|us|ms|s|m|h)){1,6}$", "\\d"},
    {"byte", "^(" BASE64 "{4})*" BASE64 "{2}(==|" BASE64 "=|" BASE64 "{2})$",
     "^[A-Za-z0-9+/=\\r\\n]*$"},
    {"uuid", EXACTLY(UUID(HEX, HEX))},
    {"uuid3", EXACTLY(UUID("3", HEX))},
    {"uuid4", EXACTLY(UUID("4", "[89abAB]"))},
    {"uuid5", EXACTLY(UUID("5", "[89abAB]"))},
    {"ipv4", "^" IPV4 "$", "^([[:xdigit:]:]*:)?\\d+(\\.\\d+){3}$"},
    {"ipv6", "^" IPV6 "$", ":"},
    {"cidr", "^(" IPV4 "|" IPV6 ")/([12]?\\d|3[0-2])$", "^[[:xdigit:]:.]+/\\d+$"},
    {"mac", "^" HEX "{2}(:" HEX "{2}){5}$", "^[[:xdigit:]:.-]{12,}$"},
    {"uri", "^[a-z]+://[a-z0-9.-]+(:\\d{1,5})?(/[\\w./~-]*)?$", "^[/*]|:"},
    {"email", "^\\w+(\\.\\w+)*@[a-z0-9]+(\\.[a-z0-9]+)*$", "@"},
    {"hostname", "^([a-z0-9]{1,30}\\.){0,6}[a-z]{2,30}$", "^[^ /:@]+$"},
    {"bsonobjectid", EXACTLY("^" HEX "{24}$")},
    {"hexcolor", EXACTLY("^#?(" HEX "{3}){1,2}$")},
    {"password", EXACTLY("")},
    {"rgbcolor", NULL, "^rgb\\("},
    {"ssn", NULL, "\\d"},
    {"creditcard", NULL, "\\d"},
    {"isbn", NULL, "\\d"},
    {"isbn10", NULL, "\\d"},
    {"isbn13", NULL, "\\d"},
    /* Older servers ignore these two, so nothing is sure to be refused. */
    {"k8sshortname", "^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", ""},
    {"k8slongname", "^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", ""},
};

static bool same_but_for_dashes(const char *name, const char *plain)
{
    for (; *name; name++)
        if (*name != '-' && *name != *plain++)
            return false;
    return !*plain;
}

static const Format *find_format(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(formats); i++)
        if (same_but_for_dashes(name, formats[i].name))
            return &formats[i];
    return NULL;
}

bool schema_knows_format(const char *name)
{
    return find_format(name) != NULL;
}

/* Each pattern is compiled once, however many entries of a list it applies to. */
static Regex *compiled(Validator *validator, const char *source, size_t length)
{
    for (size_t i = 0; i < validator->pattern_count; i++)
        if (validator->patterns[i].source == source)
            return validator->patterns[i].regex;
    if (validator->pattern_count == MAX_PATTERNS)
        return NULL;
    Regex *regex = regex_compile(validator->pool, source, length);
    *PUSH(validator->pool, validator->patterns, validator->pattern_count) =
        (CompiledPattern){source, regex};
    return regex;
}

static Answer matches(const Check *check, const char *source, size_t length)
{
    Regex *regex = compiled(check->validator, source, length);
    if (!regex)
        return ANSWER_CANNOT_TELL;
    return regex_search(regex, json_string_value(check->value), json_string_length(check->value),
                        &check->validator->work);
}

static void check_pattern(const Check *check)
{
    const json_t *pattern = field_of(check->schema, "pattern");
    const char *source = json_string_value(pattern);
    Answer answer = source ? matches(check, source, json_string_length(pattern)) : ANSWER_YES;
    if (answer == ANSWER_NO)
        schema_invalid(check, "does not match the pattern %s", source);
    else if (answer == ANSWER_CANNOT_TELL)
        schema_uncertain(check, "has a pattern that cannot be evaluated, %s", source);
}

static void check_format(const Check *check)
{
    const char *name = dig_text(check->schema, "format");
    const Format *format = find_format(name);
    if (!format ||
        (format->surely && matches(check, format->surely, strlen(format->surely)) == ANSWER_YES))
        return;
    /* Where the type is not "string", some servers drop the format. */
    if (schema_has_type(check->schema, "string") &&
        matches(check, format->possibly, strlen(format->possibly)) == ANSWER_NO)
        schema_invalid(check, "is not in the format %s", name);
    else
        schema_uncertain(check, "has the format %s, which is only partly evaluated", name);
}

void schema_check_string(const Check *check)
{
    size_t bytes = json_string_length(check->value);
    if (!schema_spend(check, bytes / 8))
        return;
    schema_check_size(check, count_code_points(json_string_value(check->value), bytes), "minLength",
                      "maxLength");
    check_pattern(check);
    check_format(check);
}
