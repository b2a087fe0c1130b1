/* JSON's strings, numbers, booleans and null. */
#include "arena.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

typedef struct {
    json_t json;
    size_t length;
    char bytes[];
} String;

typedef struct {
    json_t json;
    union {
        json_int_t integer;
        double real;
    };
} Number;

json_t *json_null(void)
{
    static json_t value = {JSON_NULL};
    return &value;
}

json_t *json_true(void)
{
    static json_t value = {JSON_TRUE};
    return &value;
}

json_t *json_false(void)
{
    static json_t value = {JSON_FALSE};
    return &value;
}

static json_t *new_number(Number value)
{
    Number *number = arena_alloc(sizeof *number);
    *number = value;
    return &number->json;
}

json_t *json_integer(json_int_t number)
{
    return new_number((Number){{JSON_INTEGER}, .integer = number});
}

json_t *json_real(double number)
{
    return isfinite(number) ? new_number((Number){{JSON_REAL}, .real = number}) : NULL;
}

json_int_t json_integer_value(const json_t *json)
{
    return json_is_integer(json) ? ((const Number *)json)->integer : 0;
}

double json_real_value(const json_t *json)
{
    return json_is_real(json) ? ((const Number *)json)->real : 0;
}

double json_number_value(const json_t *json)
{
    return json_is_integer(json) ? (double)json_integer_value(json) : json_real_value(json);
}

json_t *json_stringn_nocheck(const char *bytes, size_t length)
{
    if (!bytes)
        return NULL;
    String *string = arena_alloc(sizeof *string + length + 1);
    string->json.type = JSON_STRING;
    string->length = length;
    memcpy(string->bytes, bytes, length);
    string->bytes[length] = '\0';
    return &string->json;
}

json_t *json_string_nocheck(const char *text)
{
    return text ? json_stringn_nocheck(text, strlen(text)) : NULL;
}

const char *json_string_value(const json_t *json)
{
    return json_is_string(json) ? ((const String *)json)->bytes : NULL;
}

size_t json_string_length(const json_t *json)
{
    return json_is_string(json) ? ((const String *)json)->length : 0;
}
