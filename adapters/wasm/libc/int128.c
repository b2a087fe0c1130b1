/* The functions that the compiler calls for arithmetic on 128 bits, which quantities need. */
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 Signed;
__extension__ typedef unsigned __int128 Unsigned;

Unsigned int128_multiply(Unsigned a, Unsigned b) __asm__("__multi3");
Signed int128_divide(Signed a, Signed b) __asm__("__divti3");
Signed int128_remainder(Signed a, Signed b) __asm__("__modti3");
double int128_to_double(Signed number) __asm__("__floattidf");

static uint64_t high(Unsigned number)
{
    return (uint64_t)(number >> 64);
}

static Unsigned magnitude(Signed number)
{
    return number < 0 ? -(Unsigned)number : (Unsigned)number;
}

Unsigned int128_multiply(Unsigned a, Unsigned b)
{
    uint64_t a0 = (uint32_t)a, a1 = (uint64_t)a >> 32;
    uint64_t b0 = (uint32_t)b, b1 = (uint64_t)b >> 32;
    uint64_t top = a1 * b1 + high(a) * (uint64_t)b + (uint64_t)a * high(b);
    Unsigned middle = (Unsigned)(a0 * b1) + (Unsigned)(a1 * b0);
    return ((Unsigned)top << 64) + (middle << 32) + (Unsigned)(a0 * b0);
}

/* Long division, one bit at a time. The quotient moves in as the dividend moves out. */
static Unsigned divide(Unsigned bits, Unsigned divisor)
{
    if (!high(bits) && !high(divisor))
        return (uint64_t)bits / (uint64_t)divisor;
    Unsigned remainder = 0;
    for (int i = 0; i < 128; i++) {
        remainder = remainder << 1 | bits >> 127;
        bool fits = remainder >= divisor;
        remainder -= fits ? divisor : 0;
        bits = bits << 1 | fits;
    }
    return bits;
}

Signed int128_divide(Signed a, Signed b)
{
    Unsigned quotient = divide(magnitude(a), magnitude(b));
    return (Signed)((a < 0) != (b < 0) ? -quotient : quotient);
}

Signed int128_remainder(Signed a, Signed b)
{
    return a - (Signed)int128_multiply((Unsigned)int128_divide(a, b), (Unsigned)b);
}

double int128_to_double(Signed number)
{
    Unsigned bits = magnitude(number);
    double scale = number < 0 ? -1 : 1;
    /* The lowest bit remembers all that were shifted out, so that rounding happens only once. */
    for (; high(bits); bits = bits >> 1 | (bits & 1))
        scale *= 2;
    return (double)(uint64_t)bits * scale;
}
