/* Declares a search for many texts at once, whose cost does not grow with their number. */
#ifndef SPECDRIFT_SECRETS_SEARCH_H
#define SPECDRIFT_SECRETS_SEARCH_H

#include "base/json.h"

typedef struct Search Search;

/* Prepares a search for the keys of this map, apart from those that are shorter than `shortest`. */
const Search *search_new(Pool *pool, const json_t *keys, size_t shortest);
/* Whether the text holds any of the keys. Of a very long key, the beginning is enough. */
bool search_finds(const Search *search, const char *text, size_t length);

#endif
