/* Keeps reference-counted strings in a search tree. */
#include "store/interner.h"

#include "support/support.h"

typedef struct {
    TreeNode node;
    uint32_t holders;
    char text[];
} Interned;

static int order_by_text(const void *text, const TreeNode *node)
{
    return strcmp(text, ITEM_OF(node, Interned, node)->text);
}

const char *interner_hold(Interner *interner, const char *text)
{
    TreeNode *node = tree_find(interner->strings, text, order_by_text);
    if (!node) {
        size_t size = strlen(text) + 1;
        Interned *added = xcalloc(1, sizeof *added + size);
        memcpy(added->text, text, size);
        node = &added->node;
        tree_insert(&interner->strings, node, text, order_by_text);
    }
    Interned *interned = ITEM_OF(node, Interned, node);
    interned->holders++;
    return interned->text;
}

void interner_release(Interner *interner, const char *held)
{
    Interned *interned = ITEM_OF(held, Interned, text);
    if (--interned->holders > 0)
        return;
    tree_remove(&interner->strings, held, order_by_text);
    free(interned);
}
