/* Corrects list order where it matters: init containers, $(NAME) references, and $ordered lists. */
#include "compare/entries.h"

typedef struct {
    const char *key;
    Finding *added_by; /* NULL for an entry that is live already. */
} Slot;

/* The list as it will be once the edits made so far are applied. */
typedef struct {
    const Pairing *pairing;
    Slot *slots;
    size_t count;
    Names positions;
} PatchedList;

static void index_slots(PatchedList *patched, size_t from)
{
    for (size_t i = from; i < patched->count; i++)
        if (patched->slots[i].key)
            names_set(patched->positions, patched->slots[i].key, i);
}

static bool edits_entry(const Pairing *pairing, const Edit *edit)
{
    return edit->finding->remedy == REMEDY_PATCH && edit->kind != EDIT_MOVE &&
           edit->place->is_item && place_depth(edit->place) == place_depth(pairing->list) + 1;
}

static PatchedList list_after_edits(const Pairing *pairing)
{
    const Comparison *comparison = pairing->comparison;
    Pool *pool = comparison->pool;
    struct Gap {
        Slot *added;
        size_t count;
        bool is_next_removed;
    } *gaps = NEW_ARRAY(pool, struct Gap, pairing->live_count + 1);
    for (size_t i = pairing->first_edit; i < comparison->edit_count; i++) {
        const Edit *edit = &comparison->edits[i];
        struct Gap *gap = edits_entry(pairing, edit) ? &gaps[edit->place->index] : NULL;
        if (gap && edit->kind == EDIT_REMOVE)
            gap->is_next_removed = true;
        else if (gap && !edit->place->live)
            *PUSH(pool, gap->added, gap->count) = (Slot){edit->place->key, edit->finding};
    }
    PatchedList patched = {.pairing = pairing};
    for (size_t i = 0; i <= pairing->live_count; i++) {
        for (size_t j = 0; j < gaps[i].count; j++)
            *PUSH(pool, patched.slots, patched.count) = gaps[i].added[j];
        if (i < pairing->live_count && !gaps[i].is_next_removed)
            *PUSH(pool, patched.slots, patched.count) = (Slot){pairing->live_keys[i], NULL};
    }
    patched.positions = names_new(pool, patched.count);
    index_slots(&patched, 0);
    return patched;
}

static Finding *report_order(const Pairing *pairing, const char *key, const char *before)
{
    Comparison *comparison = pairing->comparison;
    size_t index = names_get(pairing->live, key);
    Place entry = place_of_item(pairing->list, key, index,
                                &pairing->list->desired->items[names_get(pairing->desired, key)],
                                json_array_get(pairing->list->live, index));
    Finding *finding = add_finding(comparison, &entry, FINDING_CHANGED);
    if (finding && finding->remedy == REMEDY_PATCH)
        finding->message = format_text(comparison->pool, "it must come after %s", before);
    return finding;
}

/* Move the entry `key` to just after `before`, unless it follows that already. */
static void keep_after(PatchedList *patched, const char *key, const char *before)
{
    size_t from = names_get(patched->positions, key);
    size_t to = names_get(patched->positions, before);
    if (from == NOWHERE || to == NOWHERE || from >= to)
        return;
    Slot moved = patched->slots[from];
    Finding *finding = moved.added_by ? moved.added_by : patched->slots[to].added_by;
    finding = finding ? finding : report_order(patched->pairing, key, before);
    if (!finding)
        return;
    add_edit(patched->pairing->comparison, finding,
             (Edit){EDIT_MOVE, patched->pairing->list, .from = from, .to = to});
    memmove(&patched->slots[from], &patched->slots[from + 1], (to - from) * sizeof moved);
    patched->slots[to] = moved;
    index_slots(patched, from);
}

typedef struct {
    const char **keys;
    size_t count;
} Predecessors;

static bool is_effective_entry(const Pairing *pairing, size_t index)
{
    const char *key = index == NOWHERE ? NULL : pairing->desired_keys[index];
    return key && names_get(pairing->desired, key) == index &&
           !is_unset(pairing->list->desired->items[index]) &&
           is_settled(pairing->list->desired->items[index]);
}

/*
 * Records that a variable must follow those that it refers to. A reference to a later variable
 * stays unexpanded; that order is kept only for a complete desired object, which surely intends it.
 */
static bool link_references(const Pairing *pairing, size_t index, Predecessors *links)
{
    Pool *pool = pairing->comparison->pool;
    const char *cursor = env_text(pairing->list->desired->items[index]);
    bool linked = false;
    for (const char *name; (name = next_reference(pool, &cursor));) {
        size_t source = names_get(pairing->desired, name);
        if (!is_effective_entry(pairing, source) || source == index)
            continue;
        if (source < index)
            *PUSH(pool, links[index].keys, links[index].count) = name;
        else if (pairing->comparison->context->desired_is_complete)
            *PUSH(pool, links[source].keys, links[source].count) = pairing->desired_keys[index];
        linked = true;
    }
    return linked;
}

/* Gives, for each desired entry, the entries that it must follow. NULL if any order will do. */
static const Predecessors *find_predecessors(const Pairing *pairing)
{
    const Place *list = pairing->list;
    Pool *pool = pairing->comparison->pool;
    bool is_ordered = (list->shape->ordered || (list->desired->marks & MARK_ORDERED)) &&
                      !(list->desired->marks & MARK_PARTIAL);
    if (!is_ordered && (list->shape->item != &env_var_shape || !has_references(*list->desired)))
        return NULL;
    Predecessors *links = NEW_ARRAY(pool, Predecessors, list->desired->count);
    bool linked = is_ordered;
    for (size_t i = 0, previous = NOWHERE; i < list->desired->count; i++) {
        if (!is_effective_entry(pairing, i))
            continue;
        if (is_ordered && previous != NOWHERE)
            *PUSH(pool, links[i].keys, links[i].count) = pairing->desired_keys[previous];
        linked |= !is_ordered && link_references(pairing, i, links);
        previous = i;
    }
    return linked ? links : NULL;
}

void correct_order(const Pairing *pairing)
{
    const Predecessors *links = find_predecessors(pairing);
    if (!links)
        return;
    PatchedList patched = list_after_edits(pairing);
    for (size_t i = 0; i < pairing->list->desired->count; i++)
        for (size_t j = 0; j < links[i].count; j++)
            keep_after(&patched, pairing->desired_keys[i], links[i].keys[j]);
}
