/* Declares the pairing of a keyed list's desired entries with its live ones. */
#ifndef SPECDRIFT_ENTRIES_H
#define SPECDRIFT_ENTRIES_H

#include "compare/comparison.h"

typedef struct {
    Comparison *comparison;
    const Place *list;
    const char **desired_keys; /* NULL for an entry whose key is not known. */
    const char **live_keys;
    size_t live_count;
    Names desired; /* These map a key to its index: the last, if the key repeats. */
    Names live;
    size_t first_edit;
    bool *is_paired;  /* Set for each live entry that matched a desired one. */
    bool has_repeats; /* Whether a key repeats on either side. If not, look-ups are saved. */
} Pairing;

Pairing pair_entries(Comparison *comparison, const Place *list);
/* Adds findings and moves where the order of the patched list would change behaviour. */
void correct_order(const Pairing *pairing);
/* Step to the next $(NAME) in an env var's value, and give the name; NULL at the end. */
const char *next_reference(Pool *pool, const char **cursor);
/* Gives an env var's literal value, or "" if it has none. */
const char *env_text(Value variable);
bool has_references(Value variables);

#endif
