/*
 * An ordered set of nodes that are embedded in their items: a treap. It costs two pointers an item,
 * and one ordering serves every search by a prefix of its key.
 */
#ifndef ADAPTERS_TREE_H
#define ADAPTERS_TREE_H

#include <stddef.h>

typedef struct TreeNode {
    struct TreeNode *before;
    struct TreeNode *after;
} TreeNode;

#define ITEM_OF(node, Type, member) ((Type *)((char *)(node)-offsetof(Type, member)))

/* Below, at or above 0 as the key is before, at or after the node. */
typedef int (*TreeOrder)(const void *key, const TreeNode *node);
typedef void (*TreeVisitor)(TreeNode *node, void *context);

/* `key` is the node's own, and no other node has it. */
void tree_insert(TreeNode **root, TreeNode *node, const void *key, TreeOrder order);
void tree_remove(TreeNode **root, const void *key, TreeOrder order);
TreeNode *tree_find(TreeNode *root, const void *key, TreeOrder order);
/* Visit, in order, the run of nodes that the key is at. */
void tree_visit(TreeNode *root, const void *key, TreeOrder order, TreeVisitor visit, void *context);

#endif
