/* Turns Kubernetes quantities into numbers, so that 0.5, 500m and 5e-1 are equal. */
#ifndef SPECDRIFT_QUANTITY_H
#define SPECDRIFT_QUANTITY_H

#include <stdbool.h>

/* A quantity in billionths, the finest precision that the API server keeps. */
__extension__ typedef __int128 Quantity;

enum { QUANTITY_ONE = 1000000000 };

/* Rounds away from zero and caps at 2^63-1, as the server does. False if it is no quantity. */
bool quantity_parse(const char *text, Quantity *quantity);
/* Rounds away from zero to a thousandth, as the server does for requests and limits. */
Quantity quantity_round_to_milli(Quantity quantity);

#endif
