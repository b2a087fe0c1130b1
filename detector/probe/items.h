/* Finds an item of a list by its key. */
#ifndef SPECDRIFT_PROBE_ITEMS_H
#define SPECDRIFT_PROBE_ITEMS_H

#include "base/json.h"

/* The index of the item that a selector such as {"name": "web"} picks, or else the list's size. */
static inline size_t index_of_selected(const json_t *list, const json_t *selector)
{
    void *only = json_object_iter((json_t *)selector);
    const json_t *item;
    EACH_ITEM (item, list)
        if (same_json(field_of(item, json_object_iter_key(only)), json_object_iter_value(only)))
            return item_index;
    return json_array_size(list);
}

#endif
