/* Measures how far a typed word is from a known one, by counting edits. */
#include "support/spelling.h"

#include <ctype.h>

enum { LONGEST_WORD = 32 };

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/*
 * The number of edits from one word to the other. Swapping two neighbouring letters counts as one
 * edit, and case is ignored. A result above `allowed` is not exact.
 */
static size_t distance(const char *a, const char *b, size_t allowed)
{
    while (*a && is_same_letter(*a, *b))
        a++, b++;
    if (!*a || !*b || allowed == 0)
        return strlen(a) + strlen(b);
    const size_t steps[][2] = {{1, 1}, {1, 0}, {0, 1}, {2, 2}};
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < (a[0] == b[1] && a[1] == b[0] ? 4U : 3U); i++) {
        size_t cost = 1 + distance(a + steps[i][0], b + steps[i][1], allowed - 1);
        best = cost < best ? cost : best;
    }
    return best;
}

bool is_typo_of(const char *typed, const char *word)
{
    return distance(typed, word, 1) <= 1;
}

void suggestion_consider(Suggestion *suggestion, const char *candidate)
{
    size_t cost = strlen(suggestion->typed) > 2 && starts_with(candidate, suggestion->typed)
                      ? 1
                      : distance(suggestion->typed, candidate, 2);
    if (cost <= 2 && strlen(suggestion->typed) < LONGEST_WORD &&
        (!suggestion->best || cost < suggestion->cost))
        *suggestion = (Suggestion){suggestion->typed, candidate, cost};
}
