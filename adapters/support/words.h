/* Declares a list of borrowed strings, such as the values of a repeated flag. */
#ifndef ADAPTERS_SUPPORT_WORDS_H
#define ADAPTERS_SUPPORT_WORDS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} Words;

bool has_word(Words words, const char *word);

#endif
