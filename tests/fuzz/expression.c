/* Fuzzes the expression language with arbitrary text. */
#include "expression/expr.h"
#include "support/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Value compute_spec(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    Pool *pool = eval->pool;
    json_t *spec = pack(pool, "{sssbsns[ifs]s{si}}", "s", "h\u00e9", "b", 1, "n", "l", 1, 2.5, "x",
                        "m", "i", 7);
    return value_from_json(pool, spec, trace_root(pool, NULL));
}

static void evaluate(Pool *pool, void *text)
{
    Definition spec = {.name = "spec", .compute = compute_spec};
    const Expr *expr = expr_parse(&(Scope){pool, &spec, 1}, text, "");
    Eval eval = {.pool = pool};
    eval_reset(&eval, 1);
    trace_paths(pool, value_deep_trace(pool, eval_expr(&eval, expr, NULL)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *text = json_stringn((const char *)data, size);
    specdrift_error error;
    if (text)
        pool_run(evaluate, (void *)json_string_value(text), &error);
    json_decref(text);
    return 0;
}
