/* Keeps one copy of each string for as long as somebody holds it. */
#ifndef ADAPTERS_INTERNER_H
#define ADAPTERS_INTERNER_H

#include "store/tree.h"

/* Start from {0}. */
typedef struct {
    TreeNode *strings;
} Interner;

const char *interner_hold(Interner *interner, const char *text);
/* `held` is a result of interner_hold(). */
void interner_release(Interner *interner, const char *held);

#endif
