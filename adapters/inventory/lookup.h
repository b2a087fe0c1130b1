/* Declares how to visit parsed objects of any kind, in files or in a cluster. */
#ifndef ADAPTERS_LOOKUP_H
#define ADAPTERS_LOOKUP_H

#include "inventory/cluster.h"

/* Only the file and position of `raw` may be used. Problems become errors in the results. */
typedef void (*ObjectVisitor)(json_t *object, const RawObject *raw, void *context);

void visit_files(Words paths, Results *results, ObjectVisitor visit, void *context);
/*
 * Visit what a kubectl-style operand names: KIND or KIND.GROUP, optionally followed by /NAME.
 * Returns false if the named object does not exist.
 */
bool visit_cluster(const Cluster *cluster, const char *operand, ObjectVisitor visit, void *context);

#endif
