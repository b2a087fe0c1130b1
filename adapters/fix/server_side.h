/* Declares the dry runs of `audit --server-side`. */
#ifndef ADAPTERS_FIX_SERVER_SIDE_H
#define ADAPTERS_FIX_SERVER_SIDE_H

#include "audit/clusters.h"

/* Have the server try each patch of an audit, and turn the findings that it would keep into notes.
 */
void audit_server_side(const Clusters *clusters, Results *results);

#endif
