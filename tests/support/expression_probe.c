/* Evaluates one {"expression", "spec"} to a line of input, and prints {"value"} or {"error"}. */
#include "expression/expr.h"
#include "support/support.h"

static Value compute_spec(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    return value_from_json(eval->pool, eval->host, trace_root(eval->pool, NULL));
}

/* JSON would lose the difference between 1 and 1.0, so a double is {"double": "1"}. */
static json_t *as_json(Pool *pool, Value value)
{
    if (value.kind == VALUE_ERROR)
        value_raise(pool, value);
    if (value.kind == VALUE_REAL)
        return pack(pool, "{ss}", "double", value_as_text(pool, value).text);
    json_t *json = value.kind == VALUE_LIST  ? new_array(pool)
                   : value.kind == VALUE_MAP ? new_object(pool)
                                             : value_scalar_json(pool, value);
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.count; i++)
        append(pool, json, as_json(pool, value.items[i]));
    for (size_t i = 0; value.kind == VALUE_MAP && i < value.count; i++)
        put(pool, json, value.members[i].key, as_json(pool, value.members[i].value));
    return json;
}

static json_t *evaluate(Pool *pool, const void *request)
{
    Definition spec = {.name = "spec", .compute = compute_spec};
    const Expr *expr = expr_parse(&(Scope){pool, &spec, 1}, text_at(request, "expression"), "");
    Eval eval = {.pool = pool, .host = dig(request, "spec")};
    eval_reset(&eval, 1);
    return pack(pool, "{sO?}", "value", as_json(pool, eval_expr(&eval, expr, NULL)));
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        json_t *request = json_loads(line, JSON_ALLOW_NUL, NULL);
        json_t *answer;
        specdrift_error error;
        if (pool_run_json(&answer, evaluate, request, &error))
            answer = json_pack("{ss}", "error", error.message);
        json_dumpf(answer, stdout, JSON_COMPACT);
        putchar('\n');
        fflush(stdout);
        json_decref(answer);
        json_decref(request);
    }
    free(line);
    return 0;
}
