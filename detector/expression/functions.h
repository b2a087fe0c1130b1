/* The operators and functions of the expression language. */
#ifndef SPECDRIFT_FUNCTIONS_H
#define SPECDRIFT_FUNCTIONS_H

#include "expression/expr.h"

typedef struct {
    Eval *eval;
    Pool *pool;
    const char *name;
    const Value *arguments;
    size_t count;
} Call;

typedef struct Function {
    const char *name;
    /*
     * One letter for each argument. Null is accepted for every type but the integer.
     *   s  string   i  integer   l  list   v  any known value   *  any value, unchecked
     * A leading dot makes it a method, and what follows a | is optional.
     * For example, ".si|i" is text.substring(from) or text.substring(from, to).
     */
    const char *signature;
    Value (*apply)(const Call *call);
    /* It is newer than format 1, so a stored spec may use the name for something of its own. */
    bool may_be_redefined;
} Function;

/* Each of these ends with an empty row. */
extern const Function operators[];
extern const Function text_functions[];
extern const Function url_functions[];
extern const Function value_functions[];

/*
 * NULL if no function (or method, if `method` is set) has that name and takes that many arguments.
 */
const Function *function_find(const char *name, bool method, size_t count);
/* The names of the methods, or of the other functions, ending with NULL. */
const char *const *function_names(Pool *pool, bool methods);
/* Checks the arguments, applies the function and traces the result. */
Value function_call(Eval *eval, const Function *function, Value *arguments, size_t count);

/* Orders two numbers, two strings or two booleans, with a result like that of strcmp(). */
int compare_scalars(Value a, Value b);
/*
 * The result of any operation on a value that is not settled. An error stays that error, any()
 * stays any(), and everything else becomes unknown.
 */
Value propagate(Value unresolved);

/* Keys are C strings, so text with a NUL in it cannot be one. */
static inline bool can_be_key(Value value)
{
    return value.kind == VALUE_TEXT && strlen(value.text) == value.count;
}

#endif
