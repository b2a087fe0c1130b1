/* Objects of any kind, parsed: from files, or from a cluster by the names that kubectl takes. */
#ifndef ADAPTERS_LOOKUP_H
#define ADAPTERS_LOOKUP_H

#include "inventory/cluster.h"

/* Of `raw`, only the file and position count. Each fault becomes an error of the results. */
typedef void (*ObjectVisitor)(json_t *object, const RawObject *raw, void *context);

void visit_files(Words paths, Results *results, ObjectVisitor visit, void *context);
/* KIND, KIND.GROUP or either with /NAME. False if the named object does not exist. */
bool visit_cluster(const Cluster *cluster, const char *operand, ObjectVisitor visit, void *context);

#endif
