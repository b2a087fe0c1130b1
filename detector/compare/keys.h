/* Declares the keys by which the entries of a keyed list are paired and named. */
#ifndef SPECDRIFT_KEYS_H
#define SPECDRIFT_KEYS_H

#include "kinds/shape.h"

/* The key of a keyed list's entry, such as "server" or "53/UDP"; NULL if it has none. */
const char *desired_entry_key(Pool *pool, const Shape *list, Value entry);
const char *live_entry_key(Pool *pool, const Shape *list, const json_t *entry);
/* Builds an entry that holds only this key. Each field of the key gets the given marks. */
Value entry_with_key(Pool *pool, const Shape *list, const char *key, uint8_t marks);

bool is_key_field(const Shape *list, const char *name);
/* Whether the entry leaves out a field of its key, and the server's default for it is not known. */
bool has_incomplete_key(const Shape *list, Value entry);
/* Whether the live entry agrees with every field of the key that the desired one states. */
bool fits_stated_key(Pool *pool, const Shape *list, Value entry, const json_t *live);

#endif
