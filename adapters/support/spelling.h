/* Recognizes typos, for messages that ask "did you mean". */
#ifndef ADAPTERS_SPELLING_H
#define ADAPTERS_SPELLING_H

#include "support/support.h"

/* Whether the words differ by no more than their case and one edit. */
bool is_typo_of(const char *typed, const char *word);

/*
 * The known word that is nearest to a typed one. Initialize it with {typed}, then pass each
 * candidate to suggestion_consider(). `best` stays NULL if none is near.
 */
typedef struct {
    const char *typed;
    const char *best;
    size_t cost;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);

#endif
