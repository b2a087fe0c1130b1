/* Order counts only where it changes behaviour: init containers, $(NAME), and $ordered lists. */
#include "compare/entries.h"

typedef struct {
    const char *key;
    Finding *added_by; /* NULL for an entry that is live already. */
} Slot;

/* The list as the patch so far leaves it. */
typedef struct {
    const Pairing *pairing;
    Slot *slots;
    size_t count;
    Names positions;
} Outcome;

static void index_slots(Outcome *outcome, size_t from)
{
    for (size_t i = from; i < outcome->count; i++)
        if (outcome->slots[i].key)
            names_set(outcome->positions, outcome->slots[i].key, i);
}

static bool edits_entry(const Pairing *pairing, const Edit *edit)
{
    return edit->finding->remedy == REMEDY_PATCH && edit->kind != EDIT_MOVE &&
           edit->place->is_item && place_depth(edit->place) == place_depth(pairing->list) + 1;
}

static Outcome foresee(const Pairing *pairing)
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
    Outcome outcome = {.pairing = pairing};
    for (size_t i = 0; i <= pairing->live_count; i++) {
        for (size_t j = 0; j < gaps[i].count; j++)
            *PUSH(pool, outcome.slots, outcome.count) = gaps[i].added[j];
        if (i < pairing->live_count && !gaps[i].is_next_removed)
            *PUSH(pool, outcome.slots, outcome.count) = (Slot){pairing->live_keys[i], NULL};
    }
    outcome.positions = names_new(pool, outcome.count);
    index_slots(&outcome, 0);
    return outcome;
}

static Finding *report_order(const Pairing *pairing, const char *key, const char *before)
{
    Comparison *comparison = pairing->comparison;
    size_t index = names_get(pairing->live, key);
    Place entry = place_of_item(pairing->list, key, index,
                                &pairing->list->desired->items[names_get(pairing->desired, key)],
                                json_array_get(pairing->list->live, index));
    Finding *finding = add_finding(comparison, &entry, "changed");
    if (finding && finding->remedy == REMEDY_PATCH)
        finding->message = format_text(comparison->pool, "it must come after %s", before);
    return finding;
}

/* Move the entry `key` to just after `before`, unless it follows that already. */
static void keep_after(Outcome *outcome, const char *key, const char *before)
{
    size_t from = names_get(outcome->positions, key);
    size_t to = names_get(outcome->positions, before);
    if (from == NOWHERE || to == NOWHERE || from >= to)
        return;
    Slot moved = outcome->slots[from];
    Finding *finding = moved.added_by ? moved.added_by : outcome->slots[to].added_by;
    finding = finding ? finding : report_order(outcome->pairing, key, before);
    if (!finding)
        return;
    add_edit(outcome->pairing->comparison, finding,
             (Edit){EDIT_MOVE, outcome->pairing->list, .from = from, .to = to});
    memmove(&outcome->slots[from], &outcome->slots[from + 1], (to - from) * sizeof moved);
    outcome->slots[to] = moved;
    index_slots(outcome, from);
}

typedef struct {
    const char **keys;
    size_t count;
} Predecessors;

static bool counts(const Pairing *pairing, size_t index)
{
    const char *key = index == NOWHERE ? NULL : pairing->desired_keys[index];
    return key && names_get(pairing->desired, key) == index &&
           !is_unset(pairing->list->desired->items[index]) &&
           is_settled(pairing->list->desired->items[index]);
}

/* A reference to a later variable stays unexpanded. Only a complete object is sure to mean that. */
static bool link_references(const Pairing *pairing, size_t index, Predecessors *links)
{
    Pool *pool = pairing->comparison->pool;
    const char *cursor = env_text(pairing->list->desired->items[index]);
    bool linked = false;
    for (const char *name; (name = next_reference(pool, &cursor));) {
        size_t source = names_get(pairing->desired, name);
        if (!counts(pairing, source) || source == index)
            continue;
        if (source < index)
            *PUSH(pool, links[index].keys, links[index].count) = name;
        else if (pairing->comparison->context->desired_is_complete)
            *PUSH(pool, links[source].keys, links[source].count) = pairing->desired_keys[index];
        linked = true;
    }
    return linked;
}

/* For each desired entry, those that it must follow. NULL if the order is free. */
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
        if (!counts(pairing, i))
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
    Outcome outcome = foresee(pairing);
    for (size_t i = 0; i < pairing->list->desired->count; i++)
        for (size_t j = 0; j < links[i].count; j++)
            keep_after(&outcome, pairing->desired_keys[i], links[i].keys[j]);
}
