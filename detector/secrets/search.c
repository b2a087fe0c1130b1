/* Searches a text for many others in one pass, with the automaton of Aho and Corasick. */
#include "secrets/search.h"

/* Each byte of a key costs a node, and a Secret may hold a megabyte under one key. */
enum { ROOT = 0, LONGEST_KEY = 128 };

/* A node of the trie stands for the beginning of some key. No link but `fallback` leads to ROOT. */
typedef struct {
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t fallback; /* The node of the longest proper suffix that also begins a key. */
    char byte;
    bool ends_key; /* Some key is a suffix of what the node stands for. */
} Node;

struct Search {
    Node *nodes;
    uint32_t count;
};

static uint32_t child_of(const Search *search, uint32_t parent, char byte)
{
    uint32_t child = search->nodes[parent].first_child;
    while (child && search->nodes[child].byte != byte)
        child = search->nodes[child].next_sibling;
    return child;
}

static uint32_t step(const Search *search, uint32_t node, char byte)
{
    uint32_t next;
    while (!(next = child_of(search, node, byte)) && node != ROOT)
        node = search->nodes[node].fallback;
    return next;
}

static void add_key(Search *search, const char *key)
{
    uint32_t node = ROOT;
    for (size_t i = 0; key[i] && i < LONGEST_KEY; i++) {
        uint32_t child = child_of(search, node, key[i]);
        if (!child) {
            child = search->count++;
            search->nodes[child] =
                (Node){.next_sibling = search->nodes[node].first_child, .byte = key[i]};
            search->nodes[node].first_child = child;
        }
        node = child;
    }
    search->nodes[node].ends_key = true;
}

/* A node's fallback is nearer to the root, so the nodes are visited breadth first. */
static void link_fallbacks(Pool *pool, const Search *search)
{
    Node *nodes = search->nodes;
    uint32_t *queue = NEW_ARRAY(pool, uint32_t, search->count);
    for (size_t head = 0, tail = 1; head < tail; head++) {
        uint32_t parent = queue[head];
        for (uint32_t at = nodes[parent].first_child; at; at = nodes[at].next_sibling) {
            if (parent != ROOT)
                nodes[at].fallback = step(search, nodes[parent].fallback, nodes[at].byte);
            nodes[at].ends_key |= nodes[nodes[at].fallback].ends_key;
            queue[tail++] = at;
        }
    }
}

const Search *search_new(Pool *pool, const json_t *keys, size_t shortest)
{
    const char *key;
    const json_t *unused;
    size_t capacity = 1;
    EACH_FIELD (key, unused, keys)
        capacity += strnlen(key, LONGEST_KEY);
    Search *search = NEW(pool, Search);
    *search = (Search){NEW_ARRAY(pool, Node, capacity), 1};
    EACH_FIELD (key, unused, keys)
        if (strnlen(key, shortest) == shortest)
            add_key(search, key);
    link_fallbacks(pool, search);
    return search;
}

bool search_finds(const Search *search, const char *text, size_t length)
{
    uint32_t node = ROOT;
    for (size_t i = 0; search->count > 1 && i < length && !search->nodes[node].ends_key; i++)
        node = step(search, node, text[i]);
    return search->nodes[node].ends_key;
}
