#include "manifest/json_memo.h"

#include "manifest/json_text.h"

enum {
    SLOT_COUNT = 1024,
    SHORTEST_PART = 12,
    LONGEST_PART = 1024,
    LONGEST_TEXT = 256 * 1024,
    SHALLOWEST_SHARED = 2,
};

typedef struct {
    uint64_t hash;
    json_t *tree; /* NULL until the text is seen for the second time. */
    char *text;
    size_t length;
} Slot;

/* An object or an array in the text. Its descendants are the parts that follow it. */
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t next; /* The index of the part after its last descendant. */
    uint32_t depth;
    json_t *known; /* Its tree, if it has been cut out. */
    Slot *slot;    /* Where to keep its tree, if that is worth it. */
} Part;

struct JsonMemo {
    Slot slots[SLOT_COUNT];
    Part *parts;
    size_t part_count;
    size_t part_capacity;
    Buffer rest;
};

JsonMemo *json_memo_new(void)
{
    return xcalloc(1, sizeof(JsonMemo));
}

static void empty_slot(Slot *slot)
{
    json_decref(slot->tree);
    free(slot->text);
    *slot = (Slot){.hash = slot->hash};
}

void json_memo_free(JsonMemo *memo)
{
    for (size_t i = 0; i < SLOT_COUNT; i++)
        empty_slot(&memo->slots[i]);
    free(memo->parts);
    buffer_free(&memo->rest);
    free(memo);
}

static size_t closing_quote(const char *text, size_t length, size_t at)
{
    for (const char *quote; (quote = memchr(text + at + 1, '"', length - at - 1));) {
        const char *escapes = quote;
        while (escapes[-1] == '\\')
            escapes--;
        at = (size_t)(quote - text);
        if ((quote - escapes) % 2 == 0)
            return at;
    }
    return length;
}

static uint32_t open_part(JsonMemo *memo, size_t at, size_t depth)
{
    if (memo->part_count == memo->part_capacity) {
        memo->part_capacity = memo->part_capacity * 2 + 64;
        memo->parts = xrealloc(memo->parts, memo->part_capacity, sizeof(Part));
    }
    memo->parts[memo->part_count] = (Part){.start = (uint32_t)at, .depth = (uint32_t)depth};
    return (uint32_t)memo->part_count++;
}

/* Only the brackets are paired here. The syntax is left to the parser. */
static bool find_parts(JsonMemo *memo, const char *text, size_t length)
{
    uint32_t open[MAX_NESTING];
    size_t depth = 0;
    memo->part_count = 0;
    for (size_t at = 0; at < length; at++) {
        if (text[at] == '"') {
            at = closing_quote(text, length, at);
        } else if (text[at] == '{' || text[at] == '[') {
            if (depth == MAX_NESTING)
                return false;
            open[depth] = open_part(memo, at, depth);
            depth++;
        } else if (text[at] == '}' || text[at] == ']') {
            if (depth == 0)
                return false;
            Part *part = &memo->parts[open[--depth]];
            part->end = (uint32_t)at + 1;
            part->next = (uint32_t)memo->part_count;
        }
    }
    return depth == 0;
}

static uint64_t hash_of(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word;
        /* The last word overlaps the one before it. */
        memcpy(&word, text + (at + sizeof word < length ? at : length - sizeof word), sizeof word);
        hash = (hash ^ word ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash;
}

static void look_up(JsonMemo *memo, Part *part, const char *text)
{
    size_t length = part->end - part->start;
    if (part->depth < SHALLOWEST_SHARED || length < SHORTEST_PART || length > LONGEST_PART)
        return;
    uint64_t hash = hash_of(text + part->start, length);
    Slot *slot = &memo->slots[(hash >> 40) % SLOT_COUNT];
    if (slot->length == length && memcmp(slot->text, text + part->start, length) == 0)
        part->known = json_incref(slot->tree);
    else if (slot->hash == hash)
        part->slot = slot;
    slot->hash = hash;
}

/* The text with an empty array in the place of each known part. */
static void cut_known_parts(JsonMemo *memo, const char *text, size_t length)
{
    size_t copied = 0;
    memo->rest.length = 0;
    for (size_t i = 0; i < memo->part_count;) {
        Part *part = &memo->parts[i];
        look_up(memo, part, text);
        i = part->known ? part->next : i + 1;
        if (!part->known)
            continue;
        buffer_add(&memo->rest, text + copied, part->start - copied);
        buffer_add_text(&memo->rest, "[]");
        copied = part->end;
    }
    buffer_add(&memo->rest, text + copied, length - copied);
}

static void remember(const Part *part, json_t *tree, const char *text)
{
    size_t length = part->end - part->start;
    empty_slot(part->slot);
    part->slot->tree = json_incref(tree);
    part->slot->text = memcpy(xcalloc(1, length), text + part->start, length);
    part->slot->length = length;
}

static bool is_part(const json_t *json)
{
    return json_is_object(json) || json_is_array(json);
}

/* jansson keeps the order of keys, so a tree's collections line up with the parts of its text. */
static json_t *graft(const JsonMemo *memo, size_t index, json_t *tree, const char *text)
{
    const Part *part = &memo->parts[index];
    if (part->known)
        return part->known;
    size_t child = index + 1;
    for (void *at = json_object_iter(tree); at && child < part->next;
         at = json_object_iter_next(tree, at))
        if (is_part(json_object_iter_value(at))) {
            json_object_iter_set(tree, at, graft(memo, child, json_object_iter_value(at), text));
            child = memo->parts[child].next;
        }
    for (size_t i = 0; i < json_array_size(tree) && child < part->next; i++)
        if (is_part(json_array_get(tree, i))) {
            json_array_set(tree, i, graft(memo, child, json_array_get(tree, i), text));
            child = memo->parts[child].next;
        }
    if (part->slot)
        remember(part, tree, text);
    return tree;
}

/* NULL for whatever is not plain sailing, such as a repeated key. */
static json_t *parse_with_known_parts(JsonMemo *memo, const char *text, size_t length)
{
    if (length > LONGEST_TEXT || !find_parts(memo, text, length))
        return NULL;
    cut_known_parts(memo, text, length);
    json_t *tree = json_loadb(memo->rest.bytes, memo->rest.length,
                              JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
    if (tree)
        graft(memo, 0, tree, text);
    for (size_t i = 0; i < memo->part_count; i++)
        json_decref(memo->parts[i].known);
    return tree;
}

json_t *json_memo_parse(JsonMemo *memo, const char *text, size_t length, const char **cause)
{
    json_t *tree = memo ? parse_with_known_parts(memo, text, length) : NULL;
    return tree ? tree : json_text_parse(text, length, LAST_KEY_WINS, cause);
}
