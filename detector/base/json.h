/*
 * Wraps jansson so that callers need not count references: whatever these functions make belongs to
 * the pool, and none of them steals a reference.
 */
#ifndef SPECDRIFT_JSON_H
#define SPECDRIFT_JSON_H

#include "base/text.h"

#define EACH_ITEM(item, array)                                                                     \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

#define EACH_FIELD(key, value, object)                                                             \
    for (void *key##_at = json_object_iter((json_t *)(object));                                    \
         key##_at && ((key) = json_object_iter_key(key##_at), (void)(key),                         \
                     (value) = json_object_iter_value(key##_at));                                  \
         key##_at = json_object_iter_next((json_t *)(object), key##_at))

/* The value at a dotted path, such as "metadata.name". NULL if any step is absent or null. */
json_t *dig(const json_t *json, const char *path);
const char *dig_text(const json_t *json, const char *path);
/* The same, with "" for what is absent or is not a string. */
const char *text_at(const json_t *json, const char *path) __attribute__((returns_nonnull));
/* The value under one key, which may hold dots. NULL if it is absent or null. */
json_t *field_of(const json_t *object, const char *key);
bool has_text_item(const json_t *array, const char *text);
/* "a string", "a list" and so on. */
const char *json_kind_name(const json_t *json);
/* Like json_equal(), but 1 equals 1.0 and NULL equals NULL. */
bool same_json(const json_t *a, const json_t *b);

json_t *new_object(Pool *pool);
json_t *new_array(Pool *pool);
json_t *new_text(Pool *pool, const char *text);
json_t *new_bytes(Pool *pool, const char *bytes, size_t length);
json_t *new_integer(Pool *pool, int64_t number);
json_t *deep_copy(Pool *pool, const json_t *json);
/* Like json_pack(). Use "O" for a JSON value, because "o" would steal the pool's reference. */
json_t *pack(Pool *pool, const char *format, ...);

/* These do nothing with a NULL value. */
void put(Pool *pool, json_t *object, const char *key, const json_t *value);
void put_text(Pool *pool, json_t *object, const char *key, const char *text);
void append(Pool *pool, json_t *array, const json_t *value);

/* NULL if the text is not JSON; `problem`, if given, then says why. */
json_t *parse_json(Pool *pool, const char *text, size_t length, json_error_t *problem);
/* Compact JSON, escaped as Go's encoder does. */
const char *encode_json(Pool *pool, const json_t *json);
void text_add_quoted(Text *text, const char *bytes, size_t length);

/* These return the JSON Pointer with one more step: "/spec" and "a" give "/spec/a". */
const char *pointer_to_key(Pool *pool, const char *pointer, const char *key);
const char *pointer_to_index(Pool *pool, const char *pointer, size_t index);

/* Whether two apiVersions have the same API group, as apps/v1 and apps/v1beta1 do. */
bool same_group(const char *a, const char *b);
const char *group_of(Pool *pool, const char *api_version);

#endif
