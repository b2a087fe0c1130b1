/*
 * Takes an object's names and uids out of its text, so that the text compresses better.
 *
 * Objects of one kind differ mostly in their namespace and in their own and their owner's name and
 * uid, which recur many times. The store keeps those anyway, so a one-byte placeholder will do.
 */
#ifndef ADAPTERS_PLACEHOLDERS_H
#define ADAPTERS_PLACEHOLDERS_H

#include "manifest/list_stream.h"

/* Both append to a buffer: the first the text with placeholders, the second the original text. */
void placeholders_insert(const RawObject *object, Buffer *shortened);
void placeholders_expand(const RawObject *object, const char *shortened, Buffer *text);

#endif
