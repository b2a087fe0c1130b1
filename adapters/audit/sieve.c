#include "audit/sieve.h"

enum { HOLE_COUNT = 1 << 22 };

struct Sieve {
    const Catalog *catalog;
    uint8_t holes[HOLE_COUNT / 8];
};

Sieve *sieve_new(const Catalog *catalog)
{
    Sieve *sieve = xcalloc(1, sizeof *sieve);
    sieve->catalog = catalog;
    return sieve;
}

static size_t hole_for(const char *kind, const char *namespace, const char *name)
{
    const char *const words[] = {kind, namespace, name};
    uint64_t hash = 0;
    for (size_t i = 0; i < LENGTH_OF(words); i++)
        for (const char *c = words[i]; *c; c++)
            hash = (hash + (unsigned char)*c + i * 256) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash >> 32) % HOLE_COUNT;
}

void sieve_add(Sieve *sieve, const json_t *need)
{
    size_t hole =
        hole_for(text_at(need, "kind"), text_at(need, "namespace"), text_at(need, "name"));
    if (!equal(text_at(need, "role"), "owned"))
        sieve->holes[hole / 8] |= (uint8_t)(1U << hole % 8);
}

/* A need that leaves the name or the namespace out is for any. */
static bool is_named(const Sieve *sieve, const RawObject *object)
{
    for (int left_out = 0; left_out < 4; left_out++) {
        size_t hole = hole_for(object->kind, left_out & 2 ? "" : object->namespace,
                               left_out & 1 ? "" : object->name);
        if (sieve->holes[hole / 8] & 1U << hole % 8)
            return true;
    }
    return false;
}

bool sieve_passes(const Sieve *sieve, const RawObject *object)
{
    for (size_t i = 0; i < object->owner_count; i++)
        for (size_t j = 0; j < sieve->catalog->count; j++)
            if (equal(object->owners[i].kind, sieve->catalog->operators[j].kind))
                return true;
    return !*object->namespace || is_named(sieve, object);
}
