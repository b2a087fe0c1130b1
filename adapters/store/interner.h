/* Saves memory by sharing one reference-counted copy of each distinct string. */
#ifndef ADAPTERS_INTERNER_H
#define ADAPTERS_INTERNER_H

#include "store/tree.h"

/* Initialize it with {0}. */
typedef struct {
    TreeNode *strings;
} Interner;

const char *interner_hold(Interner *interner, const char *text);
/* `held` is a result of interner_hold(). */
void interner_release(Interner *interner, const char *held);

#endif
