/* JSON's arrays. */
#include "arena.h"

#include <jansson.h>
#include <string.h>

enum { FIRST_CAPACITY = 4 };

typedef struct {
    json_t json;
    size_t count;
    size_t capacity;
    json_t **items;
} Array;

json_t *json_array(void)
{
    Array *array = arena_alloc(sizeof *array);
    *array = (Array){{JSON_ARRAY}};
    return &array->json;
}

size_t json_array_size(const json_t *json)
{
    return json_is_array(json) ? ((const Array *)json)->count : 0;
}

json_t *json_array_get(const json_t *json, size_t index)
{
    return index < json_array_size(json) ? ((const Array *)json)->items[index] : NULL;
}

static void grow(Array *array)
{
    array->capacity = array->capacity ? array->capacity * 2 : FIRST_CAPACITY;
    json_t **items = arena_alloc(array->capacity * sizeof *items);
    array->items = array->count ? memcpy(items, array->items, array->count * sizeof *items) : items;
}

int json_array_insert(json_t *json, size_t index, json_t *value)
{
    Array *array = (Array *)json;
    if (!json_is_array(json) || !value || value == json || index > array->count)
        return -1;
    if (array->count == array->capacity)
        grow(array);
    for (size_t i = array->count++; i > index; i--)
        array->items[i] = array->items[i - 1];
    array->items[index] = value;
    return 0;
}

int json_array_append(json_t *json, json_t *value)
{
    return json_array_insert(json, json_array_size(json), value);
}

int json_array_remove(json_t *json, size_t index)
{
    Array *array = (Array *)json;
    if (index >= json_array_size(json))
        return -1;
    array->count--;
    memmove(array->items + index, array->items + index + 1,
            (array->count - index) * sizeof *array->items);
    return 0;
}
