/* Kubernetes quantities, by value: 0.5, 500m and 5e-1 are one. */
#ifndef SPECDRIFT_QUANTITY_H
#define SPECDRIFT_QUANTITY_H

#include <stdbool.h>

/* In billionths, the finest that the server keeps. */
__extension__ typedef __int128 Quantity;

enum { QUANTITY_ONE = 1000000000 };

/* Rounds away from zero and caps at 2^63-1, as the server does. False if it is no quantity. */
bool quantity_parse(const char *text, Quantity *quantity);
/* Requests and limits are rounded further, to a thousandth. */
Quantity quantity_round_to_milli(Quantity quantity);

#endif
