/* Encodes and normalises base64 data the way the API server does. */
#include "compare/base64.h"

Value base64_unwrapped(Pool *pool, Value base64)
{
    Text text = {.pool = pool};
    for (const char *at = base64.text; *at; at += strspn(at, "\r\n")) {
        size_t length = strcspn(at, "\r\n");
        text_add_bytes(&text, at, length);
        at += length;
    }
    return value_built(&text);
}

static Value encode_base64(Pool *pool, Value plain)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Text text = {.pool = pool};
    for (size_t i = 0; i < plain.count; i += 3) {
        uint32_t bits = 0;
        for (size_t j = i; j < i + 3; j++)
            bits = bits << 8 | (j < plain.count ? (unsigned char)plain.text[j] : 0);
        for (size_t j = 0; j < 4; j++)
            text_add_bytes(&text, i + j <= plain.count ? &alphabet[bits >> (18 - 6 * j) & 63] : "=",
                           1);
    }
    return value_built(&text);
}

Value fold_string_data(Pool *pool, Value secret, Value strings)
{
    Value old = value_select(pool, secret, "data");
    MapBuilder data = {.pool = pool};
    for (size_t i = 0; old.kind == VALUE_MAP && i < old.count; i++)
        *PUSH(pool, data.members, data.count) = old.members[i];
    for (size_t i = 0; i < strings.count; i++)
        if (strings.members[i].value.kind == VALUE_TEXT)
            map_set(&data, strings.members[i].key, encode_base64(pool, strings.members[i].value));
    secret = value_with(pool, secret, "data", map_finish(&data));
    return value_with(pool, secret, "stringData", NULL_VALUE);
}
