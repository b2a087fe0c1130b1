/* What the server makes of the encoded data in Secrets and ConfigMaps. */
#ifndef SPECDRIFT_BASE64_H
#define SPECDRIFT_BASE64_H

#include "expression/value.h"

/* The server decodes base64, and so forgets where it was wrapped. */
Value base64_unwrapped(Pool *pool, Value base64);
/* The Secret with its stringData, `strings`, moved into its data. */
Value fold_string_data(Pool *pool, Value secret, Value strings);

#endif
