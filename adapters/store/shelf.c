#include "store/shelf.h"

#include "store/blanks.h"

#include <pthread.h>

struct Shelf {
    TreeNode node;
    char *kind;
    size_t holders;
    pthread_mutex_t lock;
    Packer *packer;
};

static int order_by_kind(const void *kind, const TreeNode *node)
{
    return strcmp(kind, ITEM_OF(node, Shelf, node)->kind);
}

Shelf *shelf_hold(TreeNode **shelves, const char *kind)
{
    TreeNode *node = tree_find(*shelves, kind, order_by_kind);
    Shelf *shelf = node ? ITEM_OF(node, Shelf, node) : xcalloc(1, sizeof *shelf);
    if (!node) {
        shelf->kind = xstrdup(kind);
        shelf->packer = packer_new();
        pthread_mutex_init(&shelf->lock, NULL);
        tree_insert(shelves, &shelf->node, kind, order_by_kind);
    }
    shelf->holders++;
    return shelf;
}

void shelf_release(TreeNode **shelves, const char *kind)
{
    Shelf *shelf = ITEM_OF(tree_find(*shelves, kind, order_by_kind), Shelf, node);
    if (--shelf->holders > 0)
        return;
    tree_remove(shelves, kind, order_by_kind);
    pthread_mutex_destroy(&shelf->lock);
    packer_free(shelf->packer);
    free(shelf->kind);
    free(shelf);
}

Packed *shelf_pack(Shelf *shelf, const RawObject *object)
{
    Buffer blanked = {0};
    blanks_make(object, &blanked);
    pthread_mutex_lock(&shelf->lock);
    Packed *packed = packer_pack(shelf->packer, blanked.bytes, blanked.length);
    pthread_mutex_unlock(&shelf->lock);
    buffer_free(&blanked);
    return packed;
}

void shelf_unpack(const Packed *packed, const RawObject *object, Buffer *text)
{
    Buffer blanked = {0};
    buffer_reserve(&blanked, object->length);
    buffer_reserve(text, object->length);
    packed_unpack(packed, &blanked);
    blanks_fill(object, blanked.bytes, text);
    buffer_free(&blanked);
}
