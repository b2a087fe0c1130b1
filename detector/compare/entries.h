/* A keyed list, with its two sides paired. */
#ifndef SPECDRIFT_ENTRIES_H
#define SPECDRIFT_ENTRIES_H

#include "compare/comparison.h"

typedef struct {
    Comparison *comparison;
    const Place *list;
    const char **desired_keys; /* NULL for an entry whose key is not known. */
    const char **live_keys;
    size_t live_count;
    Names desired; /* Where a key repeats, these give the last. */
    Names live;
    size_t first_edit;
    bool *is_paired;  /* For each live entry, once the desired ones are compared. */
    bool has_repeats; /* On either side. Without any, most look-ups are spared. */
} Pairing;

Pairing pair_entries(Comparison *comparison, const Place *list);
/* The finding and its moves, where the entries would stand in an order that acts differently. */
void correct_order(const Pairing *pairing);
/* Step to the next $(NAME) in an env var's value, and give the name; NULL at the end. */
const char *next_reference(Pool *pool, const char **cursor);
/* An env var's value, or "". */
const char *env_text(Value variable);
bool has_references(Value variables);

#endif
