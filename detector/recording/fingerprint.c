/* Hashes an object's content with FNV-1a, so that a recording can tell when it has changed. */
#include "recording/recording.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8)
        hash = (hash ^ ((number >> shift) & 0xFF)) * 0x100000001b3U;
    return hash;
}

/* The members of a map are summed, so their order does not count. The server drops a null one. */
static uint64_t hash_value(Pool *pool, const json_t *value)
{
    const uint64_t start = 0xcbf29ce484222325U;
    if (!json_is_object(value) && !json_is_array(value))
        return hash_text(start, encode_json(pool, value));
    uint64_t hash = hash_text(start, json_is_object(value) ? "{" : "[");
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value)
        if (!json_is_null(part))
            hash += hash_number(hash_text(start, key), hash_value(pool, part));
    EACH_ITEM (part, value)
        hash = hash_number(hash, hash_value(pool, part));
    return hash;
}

json_t *without_status_or_metadata(Pool *pool, const json_t *object)
{
    json_t *content = new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, object)
        if (is_content_key(key))
            put(pool, content, key, part);
    return content;
}

const char *fingerprint_of(Pool *pool, const json_t *object)
{
    uint64_t hash = hash_value(pool, without_status_or_metadata(pool, object));
    char *digits = NEW_ARRAY(pool, char, 17);
    for (int i = 15; i >= 0; i--, hash >>= 4)
        digits[i] = "0123456789abcdef"[hash & 0xF];
    return digits;
}
