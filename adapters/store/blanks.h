/*
 * What sets an object's text apart from its siblings' is mostly its own and its owner's name and
 * uid, many times over. The store has those anyway, so each becomes a one-byte blank for packing.
 */
#ifndef ADAPTERS_BLANKS_H
#define ADAPTERS_BLANKS_H

#include "manifest/list_stream.h"

/* Both add to the buffer: the object's text with blanks, and a text with its blanks filled in. */
void blanks_make(const RawObject *object, Buffer *blanked);
void blanks_fill(const RawObject *object, const char *blanked, Buffer *text);

#endif
