/* Keeps a reference-counted compressor for each kind, and compresses objects with it. */
#include "store/compress_by_kind.h"

#include "store/placeholders.h"

#include <pthread.h>

struct KindCompressor {
    TreeNode node;
    char *kind;
    size_t holders;
    pthread_mutex_t lock;
    Compressor *compressor;
};

static int order_by_kind(const void *kind, const TreeNode *node)
{
    return strcmp(kind, ITEM_OF(node, KindCompressor, node)->kind);
}

KindCompressor *kind_compressor_hold(TreeNode **compressors, const char *kind)
{
    TreeNode *node = tree_find(*compressors, kind, order_by_kind);
    KindCompressor *of_kind =
        node ? ITEM_OF(node, KindCompressor, node) : xcalloc(1, sizeof *of_kind);
    if (!node) {
        of_kind->kind = xstrdup(kind);
        of_kind->compressor = compressor_new();
        pthread_mutex_init(&of_kind->lock, NULL);
        tree_insert(compressors, &of_kind->node, kind, order_by_kind);
    }
    of_kind->holders++;
    return of_kind;
}

void kind_compressor_release(TreeNode **compressors, const char *kind)
{
    KindCompressor *of_kind =
        ITEM_OF(tree_find(*compressors, kind, order_by_kind), KindCompressor, node);
    if (--of_kind->holders > 0)
        return;
    tree_remove(compressors, kind, order_by_kind);
    pthread_mutex_destroy(&of_kind->lock);
    compressor_free(of_kind->compressor);
    free(of_kind->kind);
    free(of_kind);
}

Compressed *compress_object(KindCompressor *of_kind, const RawObject *object)
{
    Buffer shortened = {0};
    placeholders_insert(object, &shortened);
    pthread_mutex_lock(&of_kind->lock);
    Compressed *compressed = compress_text(of_kind->compressor, shortened.bytes, shortened.length);
    pthread_mutex_unlock(&of_kind->lock);
    buffer_free(&shortened);
    return compressed;
}

void decompress_object(const Compressed *compressed, const RawObject *object, Buffer *text)
{
    Buffer shortened = {0};
    buffer_reserve(&shortened, object->length);
    buffer_reserve(text, object->length);
    decompress_text(compressed, &shortened);
    placeholders_expand(object, shortened.bytes, text);
    buffer_free(&shortened);
}
