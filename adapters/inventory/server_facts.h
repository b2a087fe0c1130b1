/* Declares the questions about a report's patches that only the API server can answer. */
#ifndef ADAPTERS_INVENTORY_SERVER_FACTS_H
#define ADAPTERS_INVENTORY_SERVER_FACTS_H

#include "inventory/inventory.h"

/*
 * The option `unavailable` for a report: the objects that its patches would point pods at, and that
 * the server does not show. NULL if there are none.
 */
json_t *find_unavailable(Client *client, const Report *report);
/* The server's version as a JSON string, if one of the report's patches depends on it; else NULL.
 */
json_t *find_server_version(Client *client, const Report *report);

#endif
