/* Declares how one resource and its objects are taken from an inventory for the library. */
#ifndef ADAPTERS_INVENTORY_GATHER_H
#define ADAPTERS_INVENTORY_GATHER_H

#include "catalog/recordings.h"
#include "inventory/inventory.h"

typedef struct {
    const Operator *operator_;
    const Recorded *recorded; /* If not NULL, it takes the place of the operator's spec. */
    json_t *resource;
    json_t *needs;   /* The result of specdrift_needs(). */
    json_t *objects; /* The needed objects that exist, with managedFields only if edited by hand. */
    Matches sources; /* The stored form of the first of `objects`, in the same order. */
} CheckInput;

/* Parse a resource and the objects that it needs. Free `input` even after a failure. */
bool check_input_gather(CheckInput *input, const Inventory *inventory, const Stored *resource,
                        Failure *failure);
void check_input_free(CheckInput *input);
/* What a resource needs, by its recording or else by its spec. NULL on failure. */
json_t *needs_of_resource(const Inventory *inventory, const Operator *operator_,
                          const json_t *resource, specdrift_error *error);
/* Check these objects against the input's recording, or else against its spec. */
specdrift_status check_input_run(Report **out, const CheckInput *input, const json_t *objects,
                                 const specdrift_options *options, specdrift_error *error);

/* Describe a library error, naming the file of the resource or object at fault. Returns false. */
bool failed_on_input(Failure *failure, const CheckInput *input, const Stored *resource,
                     const specdrift_error *error);

#endif
