/* Implements the treap: a binary search tree that random priorities keep balanced. */
#include "store/tree.h"

#include <stdint.h>

/* A node of higher rank lies nearer the root. A hash of its address is random enough as a rank. */
static uint64_t rank_of(const TreeNode *node)
{
    uint64_t bits = (uintptr_t)node * UINT64_C(0x9E3779B97F4A7C15);
    return (bits ^ bits >> 32) * UINT64_C(0xD6E8FEB86659FD93);
}

/* Divide a subtree into the nodes before and after `key`, and make them the children of `node`. */
static void split(TreeNode *subtree, TreeNode *node, const void *key, TreeOrder order)
{
    TreeNode **before = &node->before;
    TreeNode **after = &node->after;
    while (subtree) {
        if (order(key, subtree) > 0) {
            *before = subtree;
            before = &subtree->after;
            subtree = *before;
        } else {
            *after = subtree;
            after = &subtree->before;
            subtree = *after;
        }
    }
    *before = *after = NULL;
}

void tree_insert(TreeNode **root, TreeNode *node, const void *key, TreeOrder order)
{
    while (*root && rank_of(*root) > rank_of(node))
        root = order(key, *root) < 0 ? &(*root)->before : &(*root)->after;
    split(*root, node, key, order);
    *root = node;
}

static TreeNode *join(TreeNode *before, TreeNode *after)
{
    if (!before || !after)
        return before ? before : after;
    if (rank_of(before) > rank_of(after)) {
        before->after = join(before->after, after);
        return before;
    }
    after->before = join(before, after->before);
    return after;
}

static TreeNode **place_of(TreeNode **root, const void *key, TreeOrder order)
{
    for (int side; *root && (side = order(key, *root)) != 0;)
        root = side < 0 ? &(*root)->before : &(*root)->after;
    return root;
}

void tree_remove(TreeNode **root, const void *key, TreeOrder order)
{
    TreeNode **place = place_of(root, key, order);
    if (*place)
        *place = join((*place)->before, (*place)->after);
}

TreeNode *tree_find(TreeNode *root, const void *key, TreeOrder order)
{
    return *place_of(&root, key, order);
}

void tree_visit(TreeNode *root, const void *key, TreeOrder order, TreeVisitor visit, void *context)
{
    if (!root)
        return;
    int side = order(key, root);
    if (side <= 0)
        tree_visit(root->before, key, order, visit, context);
    if (side == 0)
        visit(root, context);
    if (side >= 0)
        tree_visit(root->after, key, order, visit, context);
}
