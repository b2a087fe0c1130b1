/* Implements the operators that evaluate all of their operands. &&, || and ?: are in eval.c. */
#include "expression/functions.h"

static Value mismatch(const Call *call)
{
    Value a = call->arguments[0];
    Value b = call->arguments[call->count - 1];
    if (call->count == 1)
        return value_error(call->pool, a, "%s does not take %s", call->name, value_kind_name(a));
    return value_error(call->pool, a.source || !b.source ? a : b, "%s does not take %s and %s",
                       call->name, value_kind_name(a), value_kind_name(b));
}

static Value apply_not(const Call *call)
{
    Value operand = call->arguments[0];
    if (operand.kind != VALUE_BOOL && operand.kind != VALUE_NULL)
        return value_wrong_type(call->pool, operand, "a boolean");
    return value_bool(!is_true(operand));
}

static Value apply_negate(const Call *call)
{
    Value operand = call->arguments[0];
    if (operand.kind == VALUE_INT && operand.integer != INT64_MIN)
        return value_int(-operand.integer);
    if (operand.kind == VALUE_REAL)
        return value_real(-operand.real);
    return operand.kind == VALUE_NULL ? NULL_VALUE : mismatch(call);
}

static Value apply_equality(const Call *call)
{
    return value_bool(value_equal(call->arguments[0], call->arguments[1]) == (*call->name == '='));
}

int compare_scalars(Value a, Value b)
{
    if (a.kind == VALUE_TEXT) {
        int order = memcmp(a.text, b.text, a.count < b.count ? a.count : b.count);
        return order ? order : (a.count > b.count) - (a.count < b.count);
    }
    if (a.kind == VALUE_BOOL)
        return a.boolean - b.boolean;
    if (a.kind == VALUE_INT && b.kind == VALUE_INT)
        return (a.integer > b.integer) - (a.integer < b.integer);
    return (number_of(a) > number_of(b)) - (number_of(a) < number_of(b));
}

static Value apply_order(const Call *call)
{
    Value a = call->arguments[0];
    Value b = call->arguments[1];
    if (a.kind == VALUE_NULL || b.kind == VALUE_NULL)
        return value_bool(false);
    if (!(is_number(a) && is_number(b)) && (a.kind != b.kind || a.kind >= VALUE_LIST))
        return mismatch(call);
    int order = compare_scalars(a, b);
    if (order == 0)
        return value_bool(call->name[1] == '=' && value_equal(a, b));
    return value_bool((order < 0) == (call->name[0] == '<'));
}

static Value apply_in(const Call *call)
{
    Value wanted = call->arguments[0];
    Value range = call->arguments[1];
    if (range.kind == VALUE_MAP)
        return value_bool(can_be_key(wanted) && value_member(range, wanted.text));
    if (range.kind != VALUE_LIST && range.kind != VALUE_NULL)
        return value_wrong_type(call->pool, range, "a list or a map");
    for (size_t i = 0; i < range.count; i++)
        if (value_equal(wanted, range.items[i]))
            return value_bool(true);
    return value_bool(false);
}

static Value concatenate(Pool *pool, Value a, Value b)
{
    if (a.kind == VALUE_TEXT || b.kind == VALUE_TEXT) {
        Text text = {.pool = pool};
        text_add_bytes(&text, a.count ? a.text : "", a.count);
        text_add_bytes(&text, b.count ? b.text : "", b.count);
        return value_built(&text);
    }
    ListBuilder list = {.pool = pool};
    for (size_t i = 0; i < a.count + b.count; i++)
        list_add(&list, i < a.count ? a.items[i] : b.items[i - a.count]);
    Value joined = list_finish(&list);
    joined.marks = (a.marks | b.marks) & (MARK_COPIED | MARK_OPEN);
    return joined;
}

static bool integer_arithmetic(char sign, int64_t a, int64_t b, int64_t *result)
{
    if (sign == '+')
        return !__builtin_add_overflow(a, b, result);
    if (sign == '-')
        return !__builtin_sub_overflow(a, b, result);
    if (sign == '*')
        return !__builtin_mul_overflow(a, b, result);
    if (b == 0 || (a == INT64_MIN && b == -1))
        return false;
    *result = sign == '/' ? a / b : a % b;
    return true;
}

static double real_arithmetic(char sign, double a, double b)
{
    if (sign == '+' || sign == '-')
        return sign == '+' ? a + b : a - b;
    return sign == '*' ? a * b : a / b;
}

static Value apply_arithmetic(const Call *call)
{
    Value a = call->arguments[0];
    Value b = call->arguments[1];
    char sign = *call->name;
    bool either_null = a.kind == VALUE_NULL || b.kind == VALUE_NULL;
    int kind = a.kind == VALUE_NULL ? b.kind : a.kind;
    if (a.kind != b.kind && !either_null)
        return mismatch(call);
    if (sign == '+' && (kind == VALUE_TEXT || kind == VALUE_LIST))
        return concatenate(call->pool, a, b);
    if (kind != VALUE_NULL && kind != VALUE_INT && (kind != VALUE_REAL || sign == '%'))
        return mismatch(call);
    if (either_null)
        return (Value){.marks = (a.marks | b.marks) & MARK_COPIED};
    if (kind == VALUE_REAL)
        return value_real(real_arithmetic(sign, a.real, b.real));
    int64_t result;
    if (!integer_arithmetic(sign, a.integer, b.integer, &result))
        return value_error(call->pool, a, "%s overflows or divides by zero", call->name);
    return value_int(result);
}

const Function operators[] = {
    {"!", "v", apply_not},         {"-", "v", apply_negate},      {"==", "vv", apply_equality},
    {"!=", "vv", apply_equality},  {"<", "vv", apply_order},      {"<=", "vv", apply_order},
    {">", "vv", apply_order},      {">=", "vv", apply_order},     {"in", "vv", apply_in},
    {"+", "vv", apply_arithmetic}, {"-", "vv", apply_arithmetic}, {"*", "vv", apply_arithmetic},
    {"/", "vv", apply_arithmetic}, {"%", "vv", apply_arithmetic}, {0},
};
