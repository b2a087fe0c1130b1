/* The texts of one kind resemble each other, so each kind has a packer, and a lock for it. */
#ifndef ADAPTERS_SHELF_H
#define ADAPTERS_SHELF_H

#include "manifest/list_stream.h"
#include "store/packer.h"
#include "store/tree.h"

typedef struct Shelf Shelf;

/* A shelf lasts while it is held. The caller guards `shelves`, which starts as NULL. */
Shelf *shelf_hold(TreeNode **shelves, const char *kind);
void shelf_release(TreeNode **shelves, const char *kind);

/* Any thread that holds the shelf may pack. */
Packed *shelf_pack(Shelf *shelf, const RawObject *object);
/* Adds the text to the buffer. `object` needs only its names, uid and owners. */
void shelf_unpack(const Packed *packed, const RawObject *object, Buffer *text);

#endif
