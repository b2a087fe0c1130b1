/*
 * The part of jansson's interface that the detector uses, over the arena.
 *
 * A value lives until the arena is reset, so references are not counted. No allocation returns
 * NULL, since the host ends a call that outgrows the arena.
 */
#ifndef SPECDRIFT_WASM_JANSSON_H
#define SPECDRIFT_WASM_JANSSON_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum {
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_INTEGER,
    JSON_REAL,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL,
} json_type;

typedef struct json_t {
    json_type type;
} json_t;

typedef long long json_int_t;
#define JSON_INTEGER_FORMAT "lld"

static inline int json_has_type(const json_t *json, json_type type)
{
    return json && json->type == type;
}

#define json_typeof(json) ((json)->type)
#define json_is_object(json) json_has_type(json, JSON_OBJECT)
#define json_is_array(json) json_has_type(json, JSON_ARRAY)
#define json_is_string(json) json_has_type(json, JSON_STRING)
#define json_is_integer(json) json_has_type(json, JSON_INTEGER)
#define json_is_real(json) json_has_type(json, JSON_REAL)
#define json_is_true(json) json_has_type(json, JSON_TRUE)
#define json_is_false(json) json_has_type(json, JSON_FALSE)
#define json_is_null(json) json_has_type(json, JSON_NULL)
#define json_is_number(json) (json_is_integer(json) || json_is_real(json))
#define json_is_boolean(json) (json_is_true(json) || json_is_false(json))

static inline json_t *json_incref(json_t *json)
{
    return json;
}

static inline void json_decref(json_t *json)
{
    (void)json;
}

typedef void *(*json_malloc_t)(size_t size);
typedef void (*json_free_t)(void *memory);
void json_get_alloc_funcs(json_malloc_t *allocate, json_free_t *release);

json_t *json_null(void);
json_t *json_true(void);
json_t *json_false(void);
#define json_boolean(flag) ((flag) ? json_true() : json_false())
json_t *json_integer(json_int_t number);
json_int_t json_integer_value(const json_t *json);
json_t *json_real(double number);
double json_real_value(const json_t *json);
double json_number_value(const json_t *json);
json_t *json_string_nocheck(const char *text);
json_t *json_stringn_nocheck(const char *bytes, size_t length);
const char *json_string_value(const json_t *json);
size_t json_string_length(const json_t *json);

json_t *json_array(void);
size_t json_array_size(const json_t *json);
json_t *json_array_get(const json_t *json, size_t index);
int json_array_append(json_t *json, json_t *value);
int json_array_insert(json_t *json, size_t index, json_t *value);
int json_array_remove(json_t *json, size_t index);
#define json_array_append_new json_array_append
#define json_array_insert_new json_array_insert

json_t *json_object(void);
size_t json_object_size(const json_t *json);
json_t *json_object_get(const json_t *json, const char *key);
json_t *json_object_getn(const json_t *json, const char *key, size_t length);
int json_object_set_nocheck(json_t *json, const char *key, json_t *value);
int json_object_setn_nocheck(json_t *json, const char *key, size_t length, json_t *value);
int json_object_del(json_t *json, const char *key);
#define json_object_set_new_nocheck json_object_set_nocheck

void *json_object_iter(json_t *json);
void *json_object_iter_next(json_t *json, void *at);
const char *json_object_iter_key(void *at);
json_t *json_object_iter_value(void *at);
#define json_object_foreach(json, key, value)                                                      \
    for (void *key##_member = json_object_iter(json);                                              \
         ((key) = json_object_iter_key(key##_member)) &&                                           \
         ((value) = json_object_iter_value(key##_member));                                         \
         key##_member = json_object_iter_next(json, key##_member))

int json_equal(const json_t *a, const json_t *b);
json_t *json_copy(json_t *json);

typedef struct {
    int line;
    int column;
    int position;
    const char *text;
} json_error_t;

enum { json_error_out_of_memory, json_error_invalid_syntax };
#define json_error_code(error) json_error_invalid_syntax

enum { JSON_REJECT_DUPLICATES = 1, JSON_DECODE_ANY = 2, JSON_ALLOW_NUL = 4 };
json_t *json_loadb(const char *text, size_t length, size_t flags, json_error_t *error);
json_t *json_vpack_ex(json_error_t *error, size_t flags, const char *format, va_list arguments);

#endif
