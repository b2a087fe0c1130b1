/* The texts of one kind resemble each other, so each kind has a packer, and a lock for it. */
#ifndef ADAPTERS_COMPRESS_BY_KIND_H
#define ADAPTERS_COMPRESS_BY_KIND_H

#include "manifest/list_stream.h"
#include "store/compress.h"
#include "store/tree.h"

typedef struct KindCompressor KindCompressor;

/* A shelf lasts while it is held. The caller guards `shelves`, which starts as NULL. */
KindCompressor *kind_compressor_hold(TreeNode **compressors, const char *kind);
void kind_compressor_release(TreeNode **compressors, const char *kind);

/* Any thread that holds the shelf may pack. */
Compressed *compress_object(KindCompressor *of_kind, const RawObject *object);
/* Adds the text to the buffer. `object` needs only its names, uid and owners. */
void decompress_object(const Compressed *compressed, const RawObject *object, Buffer *text);

#endif
