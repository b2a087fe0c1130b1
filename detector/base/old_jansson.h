/* Supplies what specdrift uses of jansson 2.14 where there is only 2.13, as on Ubuntu 22.04. */
#ifndef SPECDRIFT_OLD_JANSSON_H
#define SPECDRIFT_OLD_JANSSON_H

#include <jansson.h>
#include <string.h>

#if defined(JANSSON_VERSION_HEX) && JANSSON_VERSION_HEX < 0x020e00
/* It must not fail, so a key that is too long to copy onto the stack is searched for. */
static inline json_t *json_object_getn(const json_t *object, const char *key, size_t length)
{
    char copy[256];
    if (length < sizeof copy) {
        memcpy(copy, key, length);
        copy[length] = '\0';
        return json_object_get(object, copy);
    }
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value)
        if (strlen(name) == length && memcmp(name, key, length) == 0)
            return value;
    return NULL;
}
#endif

#endif
