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
    const char *stops = *at == '"' ? "\"\\\n" : *at == '\'' ? "'\n" : "&;,\"' \t\r\n";
    Span value = {at + is_among(*at, "\"'"), at + is_among(*at, "\"'")};
    while (*value.end && span_length(value) < LONGEST_CREDENTIAL && !is_among(*value.end, stops))
        value.end++;
    return is_reference(value) ? (Span){at, at} : value;
}

static Span name_before(const char *text, const char *sign)
{
    const char *end = sign;
    while (end > text && is_among(end[-1], "\\\"' \t"))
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

static Span value_after(const char *sign)
{
    const char *at = sign + 1 + is_among(sign[1], "=>");
    at += strspn(at, " \t");
    if (*sign == ':' && is_among(*at, "\r\n"))
        at = on_next_line(at);
    Span value = literal_at(at);
    bool is_scheme = span_is(value, "Bearer") || span_is(value, "Basic");
    return is_scheme && *value.end == ' ' ? literal_at(value.end + 1) : value;
}

/* A colon with nothing around it is part of an image, a URL or an ARN, as in vault/secret:1.2. */
static bool is_assignment(Span name, const char *sign)
{
    if (*sign == '>')
        return name.end == sign && span_length(name) && sign[1] != '<';
    return *sign == '=' || name.end != sign || is_among(sign[1], "=\"' \t\r\n") ||
           span_is(name, "password");
}

/* As in <password>x</password>. */
static bool opens_element(const char *text, Span name)
{
    return name.start > text && name.start[-1] == '<';
}

bool has_secret_setting(const char *text, bool colons)
{
    Span variable = {text, text}; /* From the last `name: X`, as in a manifest's env list. */
    for (const char *sign = text; (sign = strpbrk(sign, colons ? "=:>" : "=")); sign++) {
        Span name = name_before(text, sign);
        if (!span_length(name) || !is_assignment(name, sign) ||
            (*sign == '>' && !opens_element(text, name)))
            continue;
        Span value = value_after(sign);
        if (span_is(name, "name"))
            variable = value;
        else if (span_length(value) && (span_is(name, "value") ? is_secret_variable(variable, value)
                                                               : is_secret_setting(name, value)))
            return true;
    }
    return false;
}
