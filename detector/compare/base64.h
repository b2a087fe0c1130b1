/* Declares how the API server normalises the encoded data of Secrets and ConfigMaps. */
#ifndef SPECDRIFT_BASE64_H
#define SPECDRIFT_BASE64_H

#include "expression/value.h"

/* Removes line breaks, which the server loses when it decodes and re-encodes the data. */
Value base64_unwrapped(Pool *pool, Value base64);
/* Gives the Secret with its stringData, `strings`, encoded and moved into its data. */
Value fold_string_data(Pool *pool, Value secret, Value strings);

#endif
