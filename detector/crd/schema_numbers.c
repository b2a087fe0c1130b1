/*
 * Validates numbers against minimum, maximum, multipleOf and format. The server converts between
 * integers and floats, so a case that depends on rounding is reported as uncertain.
 */
#include "crd/schema_check.h"

#include <float.h>

/* Up to here, a double holds every integer. */
static const double exact_limit = 9007199254740991.0;

static double magnitude(double number)
{
    return number < 0 ? -number : number;
}

static bool is_whole(double number)
{
    return magnitude(number) <= exact_limit && number == (double)(int64_t)number;
}

bool schema_is_whole(const json_t *number)
{
    return json_is_integer(number) || (json_is_real(number) && is_whole(json_real_value(number)));
}

/* Whether a number fits the type and the format that the schema gives. */
static bool is_representable(const Check *check, double number)
{
    const char *format = dig_text(check->schema, "format");
    if (same_text(format, "int32") && (number < INT32_MIN || number > INT32_MAX))
        return false;
    if (same_text(format, "float") && magnitude(number) > FLT_MAX)
        return false;
    bool integral = schema_has_type(check->schema, "integer") ||
                    json_is_true(field_of(check->schema, "x-kubernetes-int-or-string"));
    return !integral || is_whole(number);
}

/* `side` is 1 for an upper bound and -1 for a lower one. */
static void check_bound(const Check *check, const char *keyword, const char *exclusive, int side)
{
    const json_t *setting = field_of(check->schema, keyword);
    if (!json_is_number(setting))
        return;
    double bound = json_number_value(setting);
    double excess = side * (json_number_value(check->value) - bound);
    /* For an integer value the server truncates the bound, so a minimum of 1.5 may allow 1. */
    bool cast_matters = schema_is_whole(check->value) && !is_whole(bound) &&
                        (magnitude(excess) < 1 || magnitude(bound) > exact_limit);
    if (cast_matters || !is_representable(check, bound))
        schema_uncertain(check, "has a %s that the server may round or reject", keyword);
    else if (excess > 0 || (excess == 0 && json_is_true(field_of(check->schema, exclusive))))
        schema_invalid(check, "is %s for its %s", side > 0 ? "too large" : "too small", keyword);
}

static void check_multiple(const Check *check)
{
    const json_t *setting = field_of(check->schema, "multipleOf");
    if (!json_is_number(setting))
        return;
    double factor = json_number_value(setting);
    double value = json_number_value(check->value);
    bool exact = is_whole(value) && is_whole(factor) && is_representable(check, factor);
    if (factor > 0 && exact) {
        if ((int64_t)value % (int64_t)factor != 0)
            schema_invalid(check, "breaks its multipleOf");
        return;
    }
    /* The server tolerates rounding errors in fractions, so only a clear miss is surely invalid. */
    double times = factor > 0 && !is_whole(value) ? magnitude(value / factor) : DBL_MAX;
    double miss = times < 1e6 ? times - (double)(int64_t)times : -1;
    if (miss > 0.01 && miss < 0.99)
        schema_invalid(check, "breaks its multipleOf");
    else if (miss != 0 || times == 0)
        schema_uncertain(check, "has a multipleOf whose outcome depends on rounding");
}

void schema_check_number(const Check *check)
{
    double value = json_number_value(check->value);
    bool plain_integer = json_is_integer(check->value) && magnitude(value) > exact_limit &&
                         !same_text(dig_text(check->schema, "format"), "int32");
    if (!plain_integer && !is_representable(check, value))
        schema_uncertain(check,
                         "is outside the range of its format, which only some servers check");
    check_bound(check, "minimum", "exclusiveMinimum", -1);
    check_bound(check, "maximum", "exclusiveMaximum", 1);
    check_multiple(check);
}
