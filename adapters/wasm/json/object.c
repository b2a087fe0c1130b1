/* JSON's objects: a list of members in the order of insertion, with a hash table once it is long.
 */
#include "arena.h"

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* Up to this many members, looking at each is faster than hashing. */
enum { MAX_UNHASHED = 16 };

typedef struct Member {
    struct Member *next;
    struct Member *previous;
    struct Member *next_in_bucket;
    json_t *value;
    size_t length;
    char key[];
} Member;

typedef struct {
    json_t json;
    size_t count;
    Member *first;
    Member *last;
    Member **buckets;
    size_t bucket_count; /* Zero, or a power of two. */
} Object;

json_t *json_object(void)
{
    Object *object = arena_alloc(sizeof *object);
    *object = (Object){{JSON_OBJECT}};
    return &object->json;
}

size_t json_object_size(const json_t *json)
{
    return json_is_object(json) ? ((const Object *)json)->count : 0;
}

static Member **bucket_of(const Object *object, const char *key, size_t length)
{
    return &object->buckets[host_hash(key, length) & (object->bucket_count - 1)];
}

static Member *find(const Object *object, const char *key, size_t length)
{
    bool hashed = object->buckets;
    Member *member = hashed ? *bucket_of(object, key, length) : object->first;
    while (member && (member->length != length || memcmp(member->key, key, length) != 0))
        member = hashed ? member->next_in_bucket : member->next;
    return member;
}

json_t *json_object_getn(const json_t *json, const char *key, size_t length)
{
    return key && json_is_object(json)
               ? json_object_iter_value(find((const Object *)json, key, length))
               : NULL;
}

json_t *json_object_get(const json_t *json, const char *key)
{
    return key && json_is_object(json) ? json_object_getn(json, key, strlen(key)) : NULL;
}

static void add_to_bucket(Object *object, Member *member)
{
    Member **bucket = bucket_of(object, member->key, member->length);
    member->next_in_bucket = *bucket;
    *bucket = member;
}

static void rehash(Object *object)
{
    object->bucket_count = 4 * (object->buckets ? object->bucket_count : MAX_UNHASHED);
    size_t size = object->bucket_count * sizeof *object->buckets;
    object->buckets = memset(arena_alloc(size), 0, size);
    for (Member *member = object->first; member; member = member->next)
        add_to_bucket(object, member);
}

static Member *add_member(Object *object, const char *key, size_t length)
{
    Member *member = arena_alloc(sizeof *member + length + 1);
    *member = (Member){.previous = object->last, .length = length};
    memcpy(member->key, key, length);
    member->key[length] = '\0';
    *(object->last ? &object->last->next : &object->first) = member;
    object->last = member;
    if (++object->count > (object->buckets ? object->bucket_count : MAX_UNHASHED))
        rehash(object);
    else if (object->buckets)
        add_to_bucket(object, member);
    return member;
}

int json_object_setn_nocheck(json_t *json, const char *key, size_t length, json_t *value)
{
    if (!json_is_object(json) || !key || !value || value == json)
        return -1;
    Member *member = find((Object *)json, key, length);
    (member ? member : add_member((Object *)json, key, length))->value = value;
    return 0;
}

int json_object_set_nocheck(json_t *json, const char *key, json_t *value)
{
    return key ? json_object_setn_nocheck(json, key, strlen(key), value) : -1;
}

static void remove_from_bucket(Object *object, const Member *member)
{
    Member **link = bucket_of(object, member->key, member->length);
    while (*link != member)
        link = &(*link)->next_in_bucket;
    *link = member->next_in_bucket;
}

int json_object_del(json_t *json, const char *key)
{
    Object *object = (Object *)json;
    Member *member = key && json_is_object(json) ? find(object, key, strlen(key)) : NULL;
    if (!member)
        return -1;
    if (object->buckets)
        remove_from_bucket(object, member);
    *(member->previous ? &member->previous->next : &object->first) = member->next;
    *(member->next ? &member->next->previous : &object->last) = member->previous;
    object->count--;
    return 0;
}

void *json_object_iter(json_t *json)
{
    return json_is_object(json) ? ((Object *)json)->first : NULL;
}

void *json_object_iter_next(json_t *json, void *at)
{
    return json_is_object(json) && at ? ((Member *)at)->next : NULL;
}

const char *json_object_iter_key(void *at)
{
    return at ? ((Member *)at)->key : NULL;
}

json_t *json_object_iter_value(void *at)
{
    return at ? ((Member *)at)->value : NULL;
}
