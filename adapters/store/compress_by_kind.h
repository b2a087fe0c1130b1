/* Gives each kind its own compressor and lock, since objects of one kind resemble each other. */
#ifndef ADAPTERS_COMPRESS_BY_KIND_H
#define ADAPTERS_COMPRESS_BY_KIND_H

#include "manifest/list_stream.h"
#include "store/compress.h"
#include "store/tree.h"

typedef struct KindCompressor KindCompressor;

/*
 * Take or drop a reference to a kind's compressor, which is freed with the last reference. The tree
 * `compressors` starts as NULL, and the caller must keep two threads from using it at once.
 */
KindCompressor *kind_compressor_hold(TreeNode **compressors, const char *kind);
void kind_compressor_release(TreeNode **compressors, const char *kind);

/* Any thread that holds a reference to the compressor may call this. */
Compressed *compress_object(KindCompressor *of_kind, const RawObject *object);
/* Append the object's text to the buffer. Only the names, uid and owners of `object` are read. */
void decompress_object(const Compressed *compressed, const RawObject *object, Buffer *text);

#endif
