/* Indexes the stored objects by name and by owner, and searches those indexes. */
#include "store/store.h"

#include "store/compress_by_kind.h"
#include "store/entry.h"

#include <pthread.h>
#include <stdatomic.h>

struct Store {
    pthread_mutex_t lock; /* Compression, the slow part of adding, is done outside it. */
    TreeNode *by_name;    /* Entries, by kind, namespace, name and group. */
    TreeNode *by_owner;   /* Ownerships, by the owner's kind and name, and then the namespace. */
    TreeNode *compressors;
    Interner interner;
    size_t added;
    atomic_size_t size;
};

/*
 * A key in the index by owner. Here and in an Identity, the first NULL field ends the key, which
 * then matches every node that agrees with the fields before it.
 */
typedef struct {
    const char *kind;
    const char *name;
    const char *namespace;
    const Ownership *ownership;
} OwnerKey;

typedef struct {
    Identity pattern;
    Matches *matches;
} Selection;

static size_t group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}

static int compare_groups(const char *a, const char *b)
{
    size_t length = group_length(a);
    if (length != group_length(b))
        return length < group_length(b) ? -1 : 1;
    return strncmp(a, b, length);
}

static int order_by_name(const void *object_name, const TreeNode *node)
{
    const Identity *key = object_name;
    const Stored *stored = &ITEM_OF(node, Entry, node)->stored;
    int order = key->kind ? strcmp(key->kind, stored->kind) : 0;
    if (order || !key->kind || !key->namespace)
        return order;
    order = strcmp(key->namespace, stored->namespace);
    if (order || !key->name)
        return order;
    order = strcmp(key->name, stored->name);
    return order || !key->api_version ? order
                                      : compare_groups(key->api_version, stored->api_version);
}

static OwnerKey owner_key_of(const Ownership *ownership)
{
    const Entry *entry = ownership->entry;
    const OwnerReference *owner = &entry->stored.owners[ownership - entry->ownerships];
    return (OwnerKey){owner->kind, owner->name, entry->stored.namespace, ownership};
}

static int order_by_owner(const void *owner_key, const TreeNode *node)
{
    const OwnerKey *key = owner_key;
    OwnerKey other = owner_key_of(ITEM_OF(node, Ownership, node));
    int order = strcmp(key->kind, other.kind);
    if (!order)
        order = strcmp(key->name, other.name);
    if (order || !key->namespace)
        return order;
    order = strcmp(key->namespace, other.namespace);
    if (order || !key->ownership || key->ownership == other.ownership)
        return order;
    return (uintptr_t)key->ownership < (uintptr_t)other.ownership ? -1 : 1;
}

Identity stored_name(const Stored *stored)
{
    return (Identity){stored->api_version, stored->kind, stored->namespace, stored->name};
}

static void link_entry(Store *store, Entry *entry)
{
    Identity name = stored_name(&entry->stored);
    store->size += entry_size(entry);
    tree_insert(&store->by_name, &entry->node, &name, order_by_name);
    for (size_t i = 0; i < entry->stored.owner_count; i++) {
        OwnerKey key = owner_key_of(&entry->ownerships[i]);
        tree_insert(&store->by_owner, &entry->ownerships[i].node, &key, order_by_owner);
    }
}

static void free_entry(Store *store, Entry *entry)
{
    kind_compressor_release(&store->compressors, entry->stored.kind);
    read_hooks_free(entry->read_hooks);
    entry_free(&store->interner, entry);
}

static void discard_entry(Store *store, Entry *entry)
{
    Identity name = stored_name(&entry->stored);
    store->size -= entry_size(entry);
    tree_remove(&store->by_name, &name, order_by_name);
    for (size_t i = 0; i < entry->stored.owner_count; i++) {
        OwnerKey key = owner_key_of(&entry->ownerships[i]);
        tree_remove(&store->by_owner, &key, order_by_owner);
    }
    free_entry(store, entry);
}

/* The whole store is going, so the entries need not be removed from the indexes. */
static void free_entries(Store *store, TreeNode *node)
{
    if (!node)
        return;
    free_entries(store, node->before);
    free_entries(store, node->after);
    free_entry(store, ITEM_OF(node, Entry, node));
}

Store *store_new(void)
{
    Store *store = xcalloc(1, sizeof *store);
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

void store_free(Store *store)
{
    if (!store)
        return;
    free_entries(store, store->by_name);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

const Stored *store_put(Store *store, const RawObject *object)
{
    pthread_mutex_lock(&store->lock);
    KindCompressor *of_kind = kind_compressor_hold(&store->compressors, object->kind);
    pthread_mutex_unlock(&store->lock);

    Compressed *compressed = compress_object(of_kind, object);

    pthread_mutex_lock(&store->lock);
    Entry *entry = entry_new(&store->interner, object, compressed);
    entry->stored.sequence = store->added++;
    const Stored *replaced = store_find(store, stored_name(&entry->stored));
    if (replaced)
        discard_entry(store, ITEM_OF(replaced, Entry, stored));
    link_entry(store, entry);
    pthread_mutex_unlock(&store->lock);
    return &entry->stored;
}

void store_remove(Store *store, const Stored *stored)
{
    if (!stored)
        return;
    pthread_mutex_lock(&store->lock);
    discard_entry(store, ITEM_OF(stored, Entry, stored));
    pthread_mutex_unlock(&store->lock);
}

size_t store_size(const Store *store)
{
    return store->size;
}

const Stored *store_find(const Store *store, Identity name)
{
    if (!name.namespace)
        name.namespace = "";
    TreeNode *node = tree_find(store->by_name, &name, order_by_name);
    return node ? &ITEM_OF(node, Entry, node)->stored : NULL;
}

static int compare_sequences(const void *a, const void *b)
{
    size_t first = (*(const Stored *const *)a)->sequence;
    size_t second = (*(const Stored *const *)b)->sequence;
    return (first > second) - (first < second);
}

/* Append `found` to `matches` in the order of storing and without duplicates, then free it. */
static void add_in_order(Matches *matches, Matches found)
{
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_sequences);
    for (size_t i = 0; i < found.count; i++)
        if (i == 0 || found.items[i] != found.items[i - 1])
            *APPEND(matches->items, matches->count) = found.items[i];
    free(found.items);
}

static void collect_if_selected(TreeNode *node, void *context)
{
    const Selection *selection = context;
    Identity pattern = selection->pattern;
    const Stored *stored = &ITEM_OF(node, Entry, node)->stored;
    if ((!pattern.namespace || same_text(pattern.namespace, stored->namespace)) &&
        (!pattern.name || same_text(pattern.name, stored->name)) &&
        (!pattern.kind || !pattern.api_version ||
         compare_groups(pattern.api_version, stored->api_version) == 0))
        *APPEND(selection->matches->items, selection->matches->count) = stored;
}

void store_select(const Store *store, Identity pattern, Matches *matches)
{
    Matches found = {0};
    tree_visit(store->by_name, &pattern, order_by_name, collect_if_selected,
               &(Selection){pattern, &found});
    add_in_order(matches, found);
}

static void collect_dependent(TreeNode *node, void *context)
{
    Matches *found = context;
    *APPEND(found->items, found->count) = &ITEM_OF(node, Ownership, node)->entry->stored;
}

void store_owned_by(const Store *store, const char *kind, const char *namespace, const char *name,
                    Matches *matches)
{
    Matches found = {0};
    tree_visit(store->by_owner, &(OwnerKey){kind, name, namespace}, order_by_owner,
               collect_dependent, &found);
    add_in_order(matches, found);
}

json_t *store_parse(const Stored *stored, bool with_managed_fields, Failure *failure)
{
    store_count_as_read(stored);
    return entry_parse(ITEM_OF(stored, Entry, stored), with_managed_fields, failure);
}

bool store_mentions(const Stored *stored, const char *word)
{
    return entry_mentions(ITEM_OF(stored, Entry, stored), word);
}

Identity name_of(const json_t *object)
{
    return (Identity){text_at(object, "apiVersion"), text_at(object, "kind"),
                      text_at(object, "metadata.namespace"), text_at(object, "metadata.name")};
}

Identity name_in(const json_t *entry)
{
    return (Identity){text_at(entry, "apiVersion"), text_at(entry, "kind"),
                      text_at(entry, "namespace"), json_string_value(dig(entry, "name"))};
}
