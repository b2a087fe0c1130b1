/* Keeps waivers in a trie, whose levels are the resource, the object and each step of the path. */
#include "compare/waivers.h"

#include <time.h>

/* The first levels are the resource's namespace and name, and the object's kind and name. */
enum { IDENTITY_LEVELS = 4, LONGEST_PORT = 20 };

/* Nodes and waivers are referred to by their position plus one, so that 0 means none. */
typedef struct WaiverNode {
    json_t *children; /* A map from a step to its node. */
    size_t wildcard;
    json_t *by_manager; /* A map from a manager to its first waiver that ends here. */
    size_t for_anyone;  /* The first waiver that ends here and names no manager. */
} Node;

static size_t number_at(const json_t *map, const char *key)
{
    return key ? (size_t)json_integer_value(json_object_get(map, key)) : 0;
}

static void put_number(Pool *pool, json_t **map, const char *key, size_t number)
{
    *map = *map ? *map : new_object(pool);
    put(pool, *map, key, new_integer(pool, (int64_t)number));
}

static size_t add_node(Pool *pool, Waivers *waivers)
{
    *PUSH(pool, waivers->nodes, waivers->node_count) = (Node){0};
    return waivers->node_count;
}

static size_t find_or_add_child(Pool *pool, Waivers *waivers, size_t parent, const char *step)
{
    Node old = waivers->nodes[parent - 1];
    size_t child = step ? number_at(old.children, step) : old.wildcard;
    if (child)
        return child;
    child = add_node(pool, waivers);
    if (step)
        put_number(pool, &waivers->nodes[parent - 1].children, step, child);
    else
        waivers->nodes[parent - 1].wildcard = child;
    return child;
}

/* A waiver that never expires hides those after it, so the chain need not go on from there. */
static void chain_newest(Waivers *waivers, size_t first)
{
    Waiver *last = &waivers->items[first - 1];
    while (last->next)
        last = &waivers->items[last->next - 1];
    if (last->expires)
        last->next = waivers->count;
}

void waivers_add(Pool *pool, Waivers *waivers, Waiver waiver)
{
    const char *names[] = {waiver.namespace, waiver.resource, waiver.kind, waiver.name};
    size_t at = waivers->node_count ? 1 : add_node(pool, waivers);
    for (size_t i = 0; i < IDENTITY_LEVELS; i++)
        at = find_or_add_child(pool, waivers, at, names[i]);
    for (size_t i = 0; i < waiver.path.count; i++)
        at = find_or_add_child(pool, waivers, at, waiver.path.steps[i]);
    waiver.position = waivers->count;
    *PUSH(pool, waivers->items, waivers->count) = waiver;
    Node *node = &waivers->nodes[at - 1];
    size_t first = waiver.manager ? number_at(node->by_manager, waiver.manager) : node->for_anyone;
    if (first)
        chain_newest(waivers, first);
    else if (!waiver.manager)
        node->for_anyone = waivers->count;
    else
        put_number(pool, &node->by_manager, waiver.manager, waivers->count);
}

typedef struct {
    const Waivers *waivers;
    const WaiverTarget *target;
    const json_t *managers;
    size_t levels;
    size_t first; /* The first waiver found so far that covers the target. */
    bool reaches_below;
} WaiverSearch;

static const char *step_at(const WaiverSearch *search, size_t level)
{
    const WaiverTarget *target = search->target;
    const char *names[] = {target->resource.namespace, target->resource.name, target->object.kind,
                           target->object.name};
    if (level < IDENTITY_LEVELS)
        return names[level];
    const Place *place = target->place;
    while (++level < search->levels)
        place = place->parent;
    return place->key;
}

/* A waiver of ports[80] means ports[80/TCP]. */
static size_t child_for_bare_port(const Node *node, const char *step)
{
    char port[LONGEST_PORT + 1] = "";
    const char *slash = step && is_digit(*step) ? strrchr(step, '/') : NULL;
    if (!same_text(slash, "/TCP") || slash - step > LONGEST_PORT)
        return 0;
    memcpy(port, step, (size_t)(slash - step));
    return number_at(node->children, port);
}

static void consider(WaiverSearch *search, size_t waiver)
{
    const Waiver *items = search->waivers->items;
    while (waiver && items[waiver - 1].expires && time(NULL) >= items[waiver - 1].end)
        waiver = items[waiver - 1].next;
    if (waiver && (!search->first || waiver < search->first))
        search->first = waiver;
}

static void visit(WaiverSearch *search, size_t at, size_t level)
{
    if (!at)
        return;
    const Node *node = &search->waivers->nodes[at - 1];
    const json_t *manager;
    consider(search, node->for_anyone);
    EACH_ITEM (manager, search->managers)
        consider(search, number_at(node->by_manager, json_string_value(manager)));
    if (level == search->levels) {
        search->reaches_below |= node->children || node->wildcard;
        return;
    }
    const char *step = step_at(search, level);
    visit(search, node->wildcard, level + 1);
    visit(search, number_at(node->children, step), level + 1);
    if (level >= IDENTITY_LEVELS)
        visit(search, child_for_bare_port(node, step), level + 1);
}

static WaiverSearch search_for(const Waivers *waivers, const WaiverTarget *target,
                               const json_t *managers)
{
    WaiverSearch search = {waivers, target, managers};
    if (waivers->count) {
        search.levels = IDENTITY_LEVELS + place_depth(target->place);
        visit(&search, 1, 0);
    }
    return search;
}

const Waiver *waivers_find(const Waivers *waivers, const WaiverTarget *target,
                           const json_t *managers)
{
    size_t first = search_for(waivers, target, managers).first;
    return first ? &waivers->items[first - 1] : NULL;
}

bool waivers_reach_below(const Waivers *waivers, const WaiverTarget *target)
{
    return search_for(waivers, target, NULL).reaches_below;
}
