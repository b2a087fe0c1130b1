/* Recognises a secret that follows its name in a configuration file or a connection string. */
#include "secrets/forms.h"

enum { LONGEST_NAME = 128 };

/* As in $(NAME), ${NAME} or $NAME. */
static bool is_reference(Span value)
{
    if (*value.start != '$' || value.start[1] == '(')
        return *value.start == '$';
    bool has_braces = value.start[1] == '{';
    const char *name = value.start + 1 + has_braces;
    const char *at = name;
    while (at < value.end && is_name_character(*at) &&
           (has_braces || !is_letter(*at) || is_upper(*at)))
        at++;
    return at > name && (has_braces ? *at == '}' : at == value.end && !is_digit(*name));
}

Span literal_at(const char *at)
{
    at += at[0] == '\\' && at[1] == '"';
    if (starts_with(at, "\"\"\"") || starts_with(at, "'''"))
        at += 3 + strspn(at + 3, " \r\n");
    const char *stops = *at == '"' ? "\"\\\n" : *at == '\'' ? "'\n" : "&;,\"' \t\r\n";
    Span value = {at + is_among(*at, "\"'"), at + is_among(*at, "\"'")};
    while (*value.end && span_length(value) < LONGEST_CREDENTIAL && !is_among(*value.end, stops))
        value.end++;
    return is_reference(value) ? (Span){at, at} : value;
}

static Span name_before(const char *text, const char *sign)
{
    const char *end = sign;
    while (end > text && is_among(end[-1], "\\\"'] \t"))
        end--;
    const char *start = end;
    while (start > text && end - start < LONGEST_NAME &&
           (is_name_character(start[-1]) || is_among(start[-1], "-.")))
        start--;
    return (Span){start, end};
}

/* YAML may put a value, or a list of them, on the next line. A key there starts a map instead. */
static const char *on_next_line(const char *end_of_line)
{
    const char *line = end_of_line + strspn(end_of_line, "\r\n");
    const char *value = line + strspn(line, " -");
    return value > line && value[strcspn(value, ":\n")] != ':' ? value : end_of_line;
}

/* The text of an XML element, which starts here. */
static Span element_text(const char *at)
{
    Span text = literal_at(starts_with(at, "<![CDATA[") ? at + strlen("<![CDATA[") : at);
    const char *tag = find_bytes(text.start, span_length(text), "<", 1);
    return (Span){text.start, tag ? tag : text.end};
}

static Span value_after(const char *sign)
{
    if (*sign == '>')
        return element_text(sign + 1 + strspn(sign + 1, " \t\r\n"));
    const char *at = sign + 1 + is_among(sign[1], "=>");
    at += strspn(at, " \t");
    if (*sign == ':' && is_among(*at, "\r\n"))
        at = on_next_line(at);
    Span value = literal_at(at);
    bool is_scheme = span_is(value, "Bearer") || span_is(value, "Basic");
    return is_scheme && *value.end == ' ' ? literal_at(value.end + 1) : value;
}

/* As in define('DB_PASSWORD', 'x'). */
static bool is_first_of_two_strings(const char *text, Span name, const char *comma)
{
    return name.start - text >= 2 && name.start[-2] == '(' && is_among(name.start[-1], "\"'") &&
           is_among(comma[1 + strspn(comma + 1, " ")], "\"'");
}

static bool is_header(Span name)
{
    return starts_with(name.start, "X-") || starts_with(name.start, "x-") ||
           span_is(name, "Authorization");
}

static bool is_assignment(const char *text, Span name, const char *sign)
{
    if (*sign == ',')
        return is_first_of_two_strings(text, name, sign);
    if (*sign == '>') /* As in <password>x</password>. */
        return name.end == sign && name.start > text && name.start[-1] == '<';
    /* A colon with nothing around it is part of an image or an ARN, as in vault/secret:1.2. */
    return *sign == '=' || name.end != sign || is_among(sign[1], "=\"' \t\r\n") ||
           span_is(name, "password") || is_header(name);
}

/* A variable whose name and value are two settings, as in a manifest's env list. */
typedef struct {
    Span name;
    Span value;
} Variable;

/* Takes the next setting of a text, and tells whether it completes a secret variable. */
static bool variable_takes_secret(Variable *variable, Span name, Span value)
{
    if (span_is(name, "value")) {
        variable->value = value;
        return span_length(value) && is_secret_variable(variable->name, value);
    }
    Span earlier = variable->value;
    variable->value = (Span){name.start, name.start};
    if (span_is(name, "name") || span_is(name, "key")) {
        variable->name = value;
        /* The value may come first, if nothing between the two starts another entry. */
        return span_length(earlier) &&
               earlier.end + strspn(earlier.end, "\\\"', \t\r\n") == name.start &&
               is_secret_variable(value, earlier);
    }
    /* A map may hold the value, as in password: followed by value: on the next line. */
    if (!span_length(value) && is_secret_setting(name, value))
        variable->name = name;
    return false;
}

bool has_secret_setting(const char *text, bool colons)
{
    Variable variable = {{text, text}, {text, text}};
    for (const char *sign = text; (sign = strpbrk(sign, colons ? "=:>," : "=")); sign++) {
        Span name = name_before(text, sign);
        if (!span_length(name) || !is_assignment(text, name, sign))
            continue;
        Span value = value_after(sign);
        if (variable_takes_secret(&variable, name, value) ||
            (span_length(value) && is_secret_setting(name, value)))
            return true;
    }
    return false;
}
