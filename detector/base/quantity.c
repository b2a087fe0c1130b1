/* Parses and rounds Kubernetes quantities, such as 500m and 2Gi, without floating point. */
#include "base/quantity.h"

#include "base/text.h"

#include <stdlib.h>

#define LARGEST ((Quantity)INT64_MAX * QUANTITY_ONE)

enum { MAX_DIGITS = 64, SPARE_DIGITS = 20, MAX_EXPONENT = 1000 };

/* A number as decimal digits times a power of ten, which is exact however it was written. */
typedef struct {
    unsigned char digits[SPARE_DIGITS + MAX_DIGITS]; /* Leading zeros leave room for carries. */
    int count;
    int exponent;
} Decimal;

static const char *read_digits(const char *at, Decimal *number)
{
    bool fraction = false;
    for (; is_digit(*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        if (number->count == (int)sizeof number->digits)
            return NULL;
        number->digits[number->count++] = (unsigned char)(*at - '0');
        number->exponent -= fraction;
    }
    return number->count > SPARE_DIGITS ? at : NULL;
}

static void multiply_by_1024(Decimal *number)
{
    for (int i = number->count - 1, carry = 0; i >= 0; i--) {
        carry += number->digits[i] * 1024;
        number->digits[i] = (unsigned char)(carry % 10);
        carry /= 10;
    }
}

static bool apply_exponent(const char *text, Decimal *number)
{
    char *end;
    long exponent = strtol(text, &end, 10);
    if (*end || !is_digit(text[*text == '+' || *text == '-']))
        return false;
    exponent = exponent > MAX_EXPONENT ? MAX_EXPONENT : exponent;
    number->exponent += exponent < -MAX_EXPONENT ? -MAX_EXPONENT : (int)exponent;
    return true;
}

static bool apply_suffix(const char *suffix, Decimal *number)
{
    static const char decimal[] = "num kMGTPE";
    static const char binary[] = "KMGTPE";
    if (!*suffix)
        return true;
    const char *unit = strchr(decimal, *suffix);
    if (unit && *unit != ' ' && !suffix[1]) {
        number->exponent += 3 * (int)(unit - decimal) - 9;
        return true;
    }
    unit = strchr(binary, *suffix);
    if (unit && same_text(suffix + 1, "i")) {
        for (const char *step = binary; step <= unit; step++)
            multiply_by_1024(number);
        return true;
    }
    return (*suffix == 'e' || *suffix == 'E') && apply_exponent(suffix + 1, number);
}

static Quantity in_billionths(const Decimal *number)
{
    Quantity total = 0;
    bool remainder = false;
    int whole_digits = number->count + number->exponent + 9;
    int first = 0;
    while (first < number->count && !number->digits[first])
        first++;
    for (int i = first; i < whole_digits && total <= LARGEST; i++)
        total = total * 10 + (i < number->count ? number->digits[i] : 0);
    for (int i = whole_digits > 0 ? whole_digits : 0; i < number->count; i++)
        remainder = remainder || number->digits[i];
    return total >= LARGEST ? LARGEST : total + remainder;
}

bool quantity_parse(const char *text, Quantity *quantity)
{
    Decimal number = {.count = SPARE_DIGITS};
    const char *suffix = read_digits(text + (*text == '+' || *text == '-'), &number);
    if (!suffix || !apply_suffix(suffix, &number))
        return false;
    *quantity = *text == '-' ? -in_billionths(&number) : in_billionths(&number);
    return true;
}

Quantity quantity_round_to_milli(Quantity quantity)
{
    const Quantity milli = QUANTITY_ONE / 1000;
    return (quantity + (quantity < 0 ? 1 - milli : milli - 1)) / milli * milli;
}
