/* Decides whether a YAML scalar is null, a boolean, a number or a string. */
#include "manifest/yaml_scalar.h"

#include "manifest/json_text.h"

#include <errno.h>
#include <math.h>

#define DIGITS "0123456789"

/* Whether the text is one of `words`, which are written as "|one|two|". */
static bool is_among(const char *text, const char *words)
{
    size_t length = strnlen(text, 6);
    if (length == 6 || strchr(text, '|'))
        return false;
    char word[8] = "|";
    memcpy(word + 1, text, length);
    word[length + 1] = '|';
    return strstr(words, word) != NULL;
}

static const char *after_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

static bool is_not_finite(const char *text)
{
    return *after_sign(text) == '.' &&
           (is_among(after_sign(text), "|.inf|.Inf|.INF|") || is_among(text, "|.nan|.NaN|.NAN|"));
}

static json_t *read_integer(const char *text)
{
    const char *digits = after_sign(text);
    int base = digits[0] == '0' ? 8 : 10;
    if (digits[0] == '0' && digits[1] && strchr("xXoObB", digits[1])) {
        base = strchr("xX", digits[1]) ? 16 : strchr("oO", digits[1]) ? 8 : 2;
        digits += 2;
    }
    if (!*digits || digits[strspn(digits, DIGITS "abcdefABCDEF")])
        return NULL;
    char *end = NULL;
    errno = 0;
    unsigned long long size = strtoull(digits, &end, base);
    if (*end || errno)
        return NULL;
    bool negative = text[0] == '-';
    if (size <= INT64_MAX)
        return json_integer(negative ? -(json_int_t)size : (json_int_t)size);
    if (negative && size - 1 == INT64_MAX)
        return json_integer(INT64_MIN);
    return json_real(negative ? -(double)size : (double)size);
}

static json_t *read_float(const char *text)
{
    if (text[strspn(text, DIGITS "+-.eE")])
        return NULL;
    char *end = NULL;
    double value = strtod(text, &end);
    return end == text || *end || !isfinite(value) ? NULL : json_text_number(value);
}

static json_t *read_number(const char *text)
{
    if (text[0] == '.')
        return read_float(text);
    if (!strchr(DIGITS "+-", text[0]))
        return NULL;
    char *bare = xstrdup(text);
    size_t length = 0;
    for (const char *c = text; *c; c++)
        if (*c != '_')
            bare[length++] = *c;
    bare[length] = '\0';
    json_t *number = read_integer(bare);
    if (!number)
        number = read_float(bare);
    free(bare);
    return number;
}

/* Read null, a boolean or a number. Returns NULL for any other text. */
static json_t *read_typed(const char *text)
{
    /* Most scalars are words that start otherwise, and need none of the searches below. */
    if (!strchr("~nNyYoOtTfF+-." DIGITS, text[0]))
        return NULL;
    if (is_among(text, "||~|null|Null|NULL|"))
        return json_null();
    if (is_among(text, "|y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE|"))
        return json_true();
    if (is_among(text, "|n|N|no|No|NO|off|Off|OFF|false|False|FALSE|"))
        return json_false();
    return read_number(text);
}

static json_t *read_base64(const char *text)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "+/";
    Buffer bytes = {0};
    buffer_add_text(&bytes, "");
    uint32_t bits = 0;
    int bit_count = 0;
    for (; *text && *text != '='; text++) {
        const char *digit = strchr(alphabet, *text);
        if (!digit && strchr("\r\n", *text))
            continue;
        if (!digit)
            break;
        bits = (bits & 0xFF) << 6 | (uint32_t)(digit - alphabet);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            buffer_add(&bytes, &(char){(char)(bits >> bit_count)}, 1);
        }
    }
    bool valid = !text[strspn(text, "=\r\n")] && bit_count != 6;
    json_t *string = valid ? json_stringn(bytes.bytes, bytes.length) : NULL;
    if (valid && !string)
        string = json_of_text(bytes.bytes);
    buffer_free(&bytes);
    return string;
}

static bool fits_tag(const json_t *value, const char *tag)
{
    return (same_text(tag, YAML_NULL_TAG) && json_is_null(value)) ||
           (same_text(tag, YAML_BOOL_TAG) && json_is_boolean(value)) ||
           (same_text(tag, YAML_INT_TAG) && json_is_integer(value)) ||
           (same_text(tag, YAML_FLOAT_TAG) && json_is_number(value));
}

static json_t *read_tagged(const char *tag, const char *text, size_t length)
{
    if (same_text(tag, "tag:yaml.org,2002:binary"))
        return read_base64(text);
    if (!same_text(tag, YAML_NULL_TAG) && !same_text(tag, YAML_BOOL_TAG) &&
        !same_text(tag, YAML_INT_TAG) && !same_text(tag, YAML_FLOAT_TAG))
        return json_stringn(text, length);
    json_t *value = read_typed(text);
    if (fits_tag(value, tag))
        return value;
    json_decref(value);
    return NULL;
}

json_t *yaml_scalar_value(const yaml_event_t *event, const char **cause)
{
    const char *text = (const char *)event->data.scalar.value;
    size_t length = event->data.scalar.length;
    if (event->data.scalar.tag) {
        *cause = "the value is not of the type that its tag names";
        return read_tagged((const char *)event->data.scalar.tag, text, length);
    }
    bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    *cause = "Kubernetes has no infinite numbers and no NaN; quote the value if it is text";
    if (plain && is_not_finite(text))
        return NULL;
    json_t *typed = plain ? read_typed(text) : NULL;
    return typed ? typed : json_stringn_nocheck(text, length);
}

bool yaml_scalar_stays_text(const char *text)
{
    json_t *typed = read_typed(text);
    bool stays = !typed && !is_not_finite(text);
    json_decref(typed);
    return stays;
}

static char *shortest_spelling(double value)
{
    char text[32];
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return xstrdup(text);
}

char *yaml_scalar_spelling(const json_t *scalar)
{
    if (json_is_string(scalar))
        return xstrdup(json_string_value(scalar));
    if (json_is_integer(scalar))
        return xprintf("%" JSON_INTEGER_FORMAT, json_integer_value(scalar));
    if (json_is_real(scalar))
        return shortest_spelling(json_real_value(scalar));
    return xstrdup(json_is_true(scalar) ? "true" : json_is_false(scalar) ? "false" : "null");
}
