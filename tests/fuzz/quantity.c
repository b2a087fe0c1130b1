/* Any text, as a quantity. Its sign must flip it, and rounding must not bring it nearer to zero. */
#include "base/quantity.h"
#include "support/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *negated = xprintf("-%.*s", (int)size, (const char *)data);
    Quantity quantity;
    Quantity negative;
    if (quantity_parse(negated + 1, &quantity) && negated[1] != '-' && negated[1] != '+' &&
        (!quantity_parse(negated, &negative) || negative != -quantity ||
         quantity_round_to_milli(quantity) < quantity ||
         quantity_round_to_milli(negative) > negative))
        abort();
    free(negated);
    return 0;
}
