/* Declares how one resource and its objects are taken from an inventory for the library. */
#ifndef ADAPTERS_INVENTORY_GATHER_H
#define ADAPTERS_INVENTORY_GATHER_H

#include "inventory/inventory.h"

typedef struct {
    const Operator *operator_;
    json_t *resource;
    json_t *needs;   /* The result of specdrift_needs(). */
    json_t *objects; /* The needed objects that exist, with managedFields only if edited by hand. */
    Matches sources; /* The stored form of the first of `objects`, in the same order. */
} CheckInput;

/* Parse a resource and the objects that it needs. Free `input` even after a failure. */
bool check_input_gather(CheckInput *input, const Inventory *inventory, const Stored *resource,
                        Failure *failure);
void check_input_free(CheckInput *input);

/* Describe a library error, naming the file of the resource or object at fault. Returns false. */
bool failed_on_input(Failure *failure, const CheckInput *input, const Stored *resource,
                     const specdrift_error *error);

#endif
