/* Builds JSON from a format. A letter that is not known here ends the call with an error. */
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *format;
    va_list arguments;
    bool failed;
} Packer;

static bool accept(Packer *packer, char letter)
{
    while (*packer->format == ' ' || *packer->format == ',' || *packer->format == ':')
        packer->format++;
    bool found = *packer->format == letter;
    packer->format += found;
    return found;
}

/* In place of a NULL argument, "?" gives null and "*" leaves the item out. */
static json_t *optional(Packer *packer, json_t *value)
{
    if (accept(packer, '?'))
        return value ? value : json_null();
    if (!accept(packer, '*') && !value)
        packer->failed = true;
    return value;
}

static json_t *pack_value(Packer *packer);

static json_t *pack_object(Packer *packer)
{
    json_t *object = json_object();
    while (!accept(packer, '}')) {
        const char *key = json_string_value(pack_value(packer));
        json_object_set_nocheck(object, key, pack_value(packer));
    }
    return object;
}

static json_t *pack_array(Packer *packer)
{
    json_t *array = json_array();
    while (!accept(packer, ']'))
        json_array_append(array, pack_value(packer));
    return array;
}

static json_t *pack_value(Packer *packer)
{
    if (accept(packer, 's'))
        return optional(packer, json_string_nocheck(va_arg(packer->arguments, const char *)));
    if (accept(packer, 'O'))
        return optional(packer, va_arg(packer->arguments, json_t *));
    if (accept(packer, '{'))
        return pack_object(packer);
    if (accept(packer, '['))
        return pack_array(packer);
    if (accept(packer, 'b'))
        return json_boolean(va_arg(packer->arguments, int));
    if (accept(packer, 'i'))
        return json_integer(va_arg(packer->arguments, int));
    if (accept(packer, 'I'))
        return json_integer(va_arg(packer->arguments, json_int_t));
    if (accept(packer, 'f'))
        return optional(packer, json_real(va_arg(packer->arguments, double)));
    if (accept(packer, 'n'))
        return json_null();
    host_abandon("a letter of json_pack() is missing from adapters/wasm");
}

json_t *json_vpack_ex(json_error_t *error, size_t flags, const char *format, va_list arguments)
{
    (void)error;
    (void)flags;
    Packer packer = {.format = format};
    va_copy(packer.arguments, arguments);
    json_t *json = pack_value(&packer);
    va_end(packer.arguments);
    return packer.failed ? NULL : json;
}
