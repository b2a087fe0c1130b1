/* Declares what the deletion of an object has to wait for. */
#ifndef SPECDRIFT_DELETIONS_H
#define SPECDRIFT_DELETIONS_H

#include "plan/step.h"

/* The steps of a report, found by what they depend on. A resource may leave thousands behind. */
typedef struct {
    Step *steps;
    json_t *by_name; /* From a name to the indexes of the steps whose objects refer to it. */
    json_t
        *by_label; /* From a label to the indexes of the Services whose selectors have it first. */
} Users;

Users find_users(Pool *pool, Step *steps, size_t count);
void delay_deletion(Step *deletion, const Users *users);

#endif
