/* Remembers which objects are needed in a bit set of fixed size: a Bloom filter with one hash. */
#include "inventory/filter.h"

enum { BIT_COUNT = 1 << 22 };

struct Filter {
    const Catalog *catalog;
    uint8_t bits[BIT_COUNT / 8];
};

Filter *filter_new(const Catalog *catalog)
{
    Filter *filter = xcalloc(1, sizeof *filter);
    filter->catalog = catalog;
    return filter;
}

static size_t bit_for(const char *kind, const char *namespace, const char *name)
{
    const char *const words[] = {kind, namespace, name};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        for (const char *c = words[i]; *c; c++)
            hash = (hash + (unsigned char)*c + i * 256) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash >> 32) % BIT_COUNT;
}

void filter_add(Filter *filter, const json_t *need)
{
    size_t bit = bit_for(text_at(need, "kind"), text_at(need, "namespace"), text_at(need, "name"));
    if (!same_text(text_at(need, "role"), "owned"))
        filter->bits[bit / 8] |= (uint8_t)(1U << bit % 8);
}

/* A need without a name or a namespace matches any, so all four combinations are tried. */
static bool is_named(const Filter *filter, const RawObject *object)
{
    for (int left_out = 0; left_out < 4; left_out++) {
        size_t bit = bit_for(object->kind, left_out & 2 ? "" : object->namespace,
                             left_out & 1 ? "" : object->name);
        if (filter->bits[bit / 8] & 1U << bit % 8)
            return true;
    }
    return false;
}

bool is_owned_by_resource(const Catalog *catalog, const RawObject *object)
{
    for (size_t i = 0; i < object->owner_count; i++)
        for (size_t j = 0; j < catalog->count; j++)
            if (same_text(object->owners[i].kind, catalog->operators[j].kind))
                return true;
    return false;
}

/* A needed object may be a nested resource, whose own objects then belong to the resource too. */
static bool has_named_owner(const Filter *filter, const RawObject *object)
{
    for (size_t i = 0; i < object->owner_count; i++) {
        size_t bit = bit_for(object->owners[i].kind, object->namespace, object->owners[i].name);
        if (filter->bits[bit / 8] & 1U << bit % 8)
            return true;
    }
    return false;
}

bool filter_passes(const Filter *filter, const RawObject *object)
{
    return is_owned_by_resource(filter->catalog, object) || !*object->namespace ||
           is_named(filter, object) || has_named_owner(filter, object);
}
