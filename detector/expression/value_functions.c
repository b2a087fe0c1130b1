/* Implements the functions that choose, convert and measure values, and those on lists. */
#include "base/quantity.h"
#include "expression/functions.h"

#include <errno.h>
#include <stdlib.h>

static Value apply_first(const Call *call)
{
    const Trace *skipped = NULL;
    Value chosen = NULL_VALUE;
    for (size_t i = 0; i < call->count && is_unset(chosen); i++) {
        Value argument = call->arguments[i];
        if (is_unset(argument) || (argument.kind == VALUE_TEXT && argument.count == 0))
            skipped = trace_join(call->pool, skipped, value_trace(call->pool, argument));
        else
            chosen = argument;
    }
    /*
     * An earlier version of the resource may have chosen another argument, and left its entries in
     * the live object. So the result takes these marks from every argument.
     */
    for (size_t i = 0; i < call->count; i++)
        chosen.marks |= call->arguments[i].marks & (MARK_COPIED | MARK_OPEN);
    chosen.because = trace_join(call->pool, skipped, chosen.because);
    return chosen;
}

static Value with_stand_in(const Call *call, Value hole, size_t position)
{
    if (call->count > position) {
        Value *stand_in = NEW(call->pool, Value);
        *stand_in = call->arguments[position];
        if (stand_in->kind == VALUE_LIST || stand_in->kind == VALUE_MAP)
            return value_wrong_type(call->pool, *stand_in, "a plain value to stand in");
        hole.items = stand_in;
        hole.count = stand_in->kind < VALUE_LIST;
    }
    return hole;
}

static Value apply_any(const Call *call)
{
    return with_stand_in(call, (Value){.kind = VALUE_ANY}, 0);
}

static Value apply_unknown(const Call *call)
{
    if (call->arguments[0].kind != VALUE_TEXT)
        return value_wrong_type(call->pool, call->arguments[0], "a reason");
    return with_stand_in(call, value_unknown(call->pool, call->arguments[0].text), 1);
}

static Value apply_size(const Call *call)
{
    Value value = call->arguments[0];
    if (value.kind == VALUE_TEXT)
        return value_int((int64_t)count_code_points(value.text, value.count));
    if (value.kind == VALUE_BOOL || is_number(value))
        return value_wrong_type(call->pool, value, "a string, a list or a map");
    return value_int(value.count);
}

static Value apply_string(const Call *call)
{
    Value value = value_as_text(call->pool, call->arguments[0]);
    if (value.kind == VALUE_NULL)
        return value_text("");
    return value.kind == VALUE_TEXT ? value : value_wrong_type(call->pool, value, "a scalar");
}

static Value apply_int(const Call *call)
{
    Value value = call->arguments[0];
    if (value.kind == VALUE_INT || value.kind == VALUE_NULL)
        return value;
    if (value.kind == VALUE_REAL && value.real > -0x1p63 && value.real < 0x1p63)
        return value_int((int64_t)value.real);
    if (value.kind == VALUE_TEXT &&
        is_digit(value.text[*value.text == '-' || *value.text == '+'])) {
        char *end;
        errno = 0;
        long long number = strtoll(value.text, &end, 10);
        if (errno == 0 && end == value.text + value.count)
            return value_int(number);
    }
    return value_wrong_type(call->pool, value, "an integer");
}

static Value apply_quantity(const Call *call)
{
    Value value = value_as_text(call->pool, call->arguments[0]);
    Quantity quantity;
    if (value.kind == VALUE_NULL)
        return value;
    if (value.kind != VALUE_TEXT || !quantity_parse(value.text, &quantity))
        return value_error(call->pool, value, "expected a quantity, such as 500m or 2Gi");
    return value_real((double)quantity / QUANTITY_ONE);
}

static int compare_items(const void *a, const void *b)
{
    return compare_scalars(*(const Value *)a, *(const Value *)b);
}

static Value apply_sort(const Call *call)
{
    Value list = call->arguments[0];
    Value *items = NEW_ARRAY(call->pool, Value, list.count);
    for (size_t i = 0; i < list.count; i++) {
        items[i] = list.items[i];
        if (items[i].kind != items[0].kind || is_unset(items[i]) || items[i].kind >= VALUE_LIST)
            return value_error(call->pool, items[i], "sort() takes scalars of one type");
    }
    qsort(items, list.count, sizeof *items, compare_items);
    return value_list(call->pool, items, list.count);
}

static Value apply_distinct(const Call *call)
{
    Value list = call->arguments[0];
    ListBuilder kept = {.pool = call->pool};
    for (size_t i = 0; i < list.count; i++) {
        size_t seen = 0;
        while (seen < kept.count && !value_equal(kept.items[seen], list.items[i]))
            seen++;
        eval_spend(call->eval, seen);
        if (seen == kept.count)
            list_add(&kept, list.items[i]);
    }
    return list_finish(&kept);
}

static Value apply_last(const Call *call)
{
    Value list = call->arguments[0];
    return list.count ? list.items[list.count - 1] : (Value){.marks = list.marks & MARK_COPIED};
}

const Function value_functions[] = {
    {"first", "*|*******", apply_first},
    {"any", "|*", apply_any},
    {"unknown", "*|*", apply_unknown},
    {"size", "v", apply_size},
    {"size", ".v", apply_size},
    {"string", "v", apply_string},
    {"int", "v", apply_int},
    {"quantity", "v", apply_quantity},
    {"sort", ".l", apply_sort},
    {"distinct", ".l", apply_distinct},
    {"last", "l", apply_last},
    {0},
};
