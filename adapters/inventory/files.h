/* Declares how an inventory is filled from manifest files. */
#ifndef ADAPTERS_INVENTORY_FILES_H
#define ADAPTERS_INVENTORY_FILES_H

#include "inventory/inventory.h"

/* Read files into a new store. Each problem is added to the results as an error. */
Store *load_files(Words paths, bool may_be_empty, Results *results);
/*
 * The same, as an inventory that knows the CRDs and the operators among the files. Here an object
 * that is given twice with different content becomes an error only when it is read, so the results
 * must outlive the inventory.
 */
Inventory inventory_of_files(const Catalog *catalog, Words paths, const char *namespace,
                             bool complete, Results *results);
/* The selected resources that have a spec. If there are none, the results get an error. */
Matches resources_in_files(const Inventory *inventory, const Selection *selection,
                           Results *results);
/* Report a kind or group that looks like a typo, since the object would be passed over. */
void check_for_typo(const Catalog *catalog, const Stored *object, Results *results);
/* With -v, say on standard error that a part of the input was left out. */
void name_passed_over(const Results *results, const char *message);

#endif
