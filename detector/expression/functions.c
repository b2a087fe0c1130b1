/* Finds a function by its name, checks its arguments and calls it. */
#include "expression/functions.h"

static const Function *const tables[] = {operators, text_functions, url_functions, value_functions};

static bool accepts(const char *signature, bool method, size_t count)
{
    if ((*signature == '.') != method)
        return false;
    signature += method;
    size_t required = strcspn(signature, "|");
    return count >= required && count <= strlen(signature) - (signature[required] == '|');
}

const Function *function_find(const char *name, bool method, size_t count)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Function *function = tables[i]; function->name; function++)
            if (same_text(function->name, name) && accepts(function->signature, method, count))
                return function;
    return NULL;
}

const char *const *function_names(Pool *pool, bool methods)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Function *function = tables[i]; function->name; function++)
            if (is_letter(*function->name) && (*function->signature == '.') == methods)
                *PUSH(pool, names, count) = function->name;
    *PUSH(pool, names, count) = NULL;
    return names;
}

Value propagate(Value unresolved)
{
    if (unresolved.kind == VALUE_ERROR)
        return unresolved;
    return (Value){.kind = unresolved.kind == VALUE_ANY ? VALUE_ANY : VALUE_UNKNOWN,
                   .because = unresolved.because};
}

static Value as_type(Pool *pool, Value argument, char type)
{
    if (is_unset(argument))
        argument = (Value){.kind = type == 's'   ? VALUE_TEXT
                                   : type == 'l' ? VALUE_LIST
                                                 : VALUE_NULL,
                           .marks = argument.marks & MARK_COPIED,
                           .text = "",
                           .source = argument.source,
                           .because = argument.because};
    if (type == 's' && argument.kind != VALUE_TEXT)
        return value_wrong_type(pool, argument, "a string");
    if (type == 'l' && argument.kind != VALUE_LIST)
        return value_wrong_type(pool, argument, "a list");
    if (type == 'i' && argument.kind != VALUE_INT)
        return value_wrong_type(pool, argument, "an integer");
    return argument;
}

/* Returns the first error among the arguments, else the first unresolved value, else null. */
static Value check_arguments(Eval *eval, const char *signature, Value *arguments, size_t count)
{
    Value first_unresolved = NULL_VALUE;
    for (size_t i = 0; i < count; i++, signature++) {
        signature += *signature == '.' || *signature == '|';
        const Value *unresolved = value_obstacle(&arguments[i]);
        if (!unresolved)
            arguments[i] = as_type(eval->pool, arguments[i], *signature);
        Value found = unresolved ? propagate(*unresolved) : arguments[i];
        if (found.kind == VALUE_ERROR)
            return found;
        first_unresolved =
            unresolved && first_unresolved.kind == VALUE_NULL ? found : first_unresolved;
        eval_spend(eval, (arguments[i].count + arguments[i].weight) / 4);
    }
    return first_unresolved;
}

Value function_call(Eval *eval, const Function *function, Value *arguments, size_t count)
{
    Call call = {eval, eval->pool, function->name, arguments, count};
    if (strchr(function->signature, '*'))
        return function->apply(&call);
    Value result = check_arguments(eval, function->signature, arguments, count);
    if (result.kind == VALUE_NULL)
        result = function->apply(&call);
    for (size_t i = 0; i < count && result.kind != VALUE_ERROR; i++)
        result = value_because(eval->pool, result, value_deep_trace(eval->pool, arguments[i]));
    return result;
}
