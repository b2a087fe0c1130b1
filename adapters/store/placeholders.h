/*
 * What sets an object's text apart from its siblings' is mostly its own and its owner's name and
 * uid, many times over. The store has those anyway, so each becomes a one-byte blank for packing.
 */
#ifndef ADAPTERS_PLACEHOLDERS_H
#define ADAPTERS_PLACEHOLDERS_H

#include "manifest/list_stream.h"

/* Both add to the buffer: the object's text with blanks, and a text with its blanks filled in. */
void placeholders_insert(const RawObject *object, Buffer *blanked);
void placeholders_expand(const RawObject *object, const char *blanked, Buffer *text);

#endif
