/*
 * An ordered set whose nodes are embedded in the caller's structs.
 *
 * It is a treap, and costs two pointers for each item. One tree also serves every search by a
 * prefix of its key.
 */
#ifndef ADAPTERS_TREE_H
#define ADAPTERS_TREE_H

#include <stddef.h>

typedef struct TreeNode {
    struct TreeNode *before;
    struct TreeNode *after;
} TreeNode;

#define ITEM_OF(node, Type, member) ((Type *)((char *)(node)-offsetof(Type, member)))

/* Like strcmp(), it is negative, 0 or positive if the key sorts before, with or after the node. */
typedef int (*TreeOrder)(const void *key, const TreeNode *node);
typedef void (*TreeVisitor)(TreeNode *node, void *context);

/* `key` must be the node's own key, and no other node may have it. */
void tree_insert(TreeNode **root, TreeNode *node, const void *key, TreeOrder order);
void tree_remove(TreeNode **root, const void *key, TreeOrder order);
TreeNode *tree_find(TreeNode *root, const void *key, TreeOrder order);
/* Visit, in order, every node for which `order` returns 0. */
void tree_visit(TreeNode *root, const void *key, TreeOrder order, TreeVisitor visit, void *context);

#endif
