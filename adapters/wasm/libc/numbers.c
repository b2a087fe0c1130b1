/* Reads numbers from text. */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\n\v\f\r"

int errno;

typedef struct {
    unsigned long long magnitude; /* It stops at the largest value. */
    bool negative;
} Integer;

static const char *after_sign(const char *at)
{
    return at + (*at == '+' || *at == '-');
}

static int digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    int lower = c | ('a' - 'A');
    return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : INT_MAX;
}

static Integer read_integer(const char *text, char **end, int base)
{
    const char *sign = text + strspn(text, SPACES);
    const char *at = after_sign(sign);
    Integer number = {.negative = *sign == '-'};
    for (int digit; (digit = digit_value(*at)) < base; at++) {
        bool fits = number.magnitude <= (ULLONG_MAX - digit) / base;
        number.magnitude = fits ? number.magnitude * base + digit : ULLONG_MAX;
    }
    if (end)
        *end = (char *)(at > after_sign(sign) ? at : text);
    return number;
}

static unsigned long long clamp(Integer number, unsigned long long limit)
{
    if (number.magnitude > limit) {
        errno = ERANGE;
        number.magnitude = limit;
    }
    return number.negative ? -number.magnitude : number.magnitude;
}

long long strtoll(const char *text, char **end, int base)
{
    Integer number = read_integer(text, end, base);
    return (long long)clamp(number, (unsigned long long)LLONG_MAX + number.negative);
}

long strtol(const char *text, char **end, int base)
{
    Integer number = read_integer(text, end, base);
    return (long)clamp(number, (unsigned long long)LONG_MAX + number.negative);
}

unsigned long strtoul(const char *text, char **end, int base)
{
    Integer number = read_integer(text, end, base);
    number.negative = number.negative && number.magnitude <= ULONG_MAX;
    return (unsigned long)clamp(number, ULONG_MAX);
}

static const char *after_exponent(const char *at)
{
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digits = after_sign(at + 1);
    size_t count = strspn(digits, DIGITS);
    return count ? digits + count : at;
}

double strtod(const char *text, char **end)
{
    const char *start = text + strspn(text, SPACES);
    const char *at = after_sign(start);
    size_t whole = strspn(at, DIGITS);
    bool has_point = at[whole] == '.';
    size_t fraction = has_point ? strspn(at + whole + 1, DIGITS) : 0;
    at = whole + fraction ? after_exponent(at + whole + has_point + fraction) : text;
    if (end)
        *end = (char *)at;
    return at == text ? 0 : host_parse_real(start, (size_t)(at - start));
}
