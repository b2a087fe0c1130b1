/* Searches a list of strings. */
#include "support/words.h"

#include "support/support.h"

bool has_word(Words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (same_text(words.items[i], word))
            return true;
    return false;
}
