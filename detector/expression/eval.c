/* Evaluates a parsed expression to a value. */
#include "expression/functions.h"

enum { MAX_STEPS = 2000000, MAX_CALL_DEPTH = 256 };

typedef struct Memo {
    bool known;
    Value value;
} Memo;

void eval_reset(Eval *eval, size_t definition_count)
{
    eval->memos = NEW_ARRAY(eval->pool, Memo, definition_count);
}

void eval_spend(Eval *eval, size_t steps)
{
    eval->steps += (long)steps;
    if (eval->steps > MAX_STEPS)
        pool_fail(eval->pool, "the spec takes more than the limit of %d steps", MAX_STEPS);
}

static Value eval_literal(Eval *eval, const Expr *expr, const Frame *frame)
{
    (void)eval, (void)frame;
    return expr->literal;
}

static Value eval_local(Eval *eval, const Expr *expr, const Frame *frame)
{
    (void)eval;
    for (size_t i = 0; i < expr->distance; i++)
        frame = frame->outer;
    return frame->value;
}

/* A name without arguments is computed once and cached, unless it depends on the live object. */
static Value eval_constant(Eval *eval, const Definition *definition)
{
    Memo *memo = &eval->memos[definition->slot];
    if (memo->known)
        return memo->value;
    bool outer_depends_on_live = eval->depends_on_live;
    eval->depends_on_live = false;
    Value value = definition->compute(eval, definition, NULL);
    *memo = (Memo){!eval->depends_on_live, value};
    eval->depends_on_live |= outer_depends_on_live;
    return value;
}

static Value eval_definition(Eval *eval, const Expr *expr, const Frame *frame)
{
    if (expr->count == 0)
        return eval_constant(eval, expr->definition);
    Frame arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < expr->count; i++)
        arguments[i] =
            (Frame){eval_expr(eval, expr->operands[i], frame), i ? &arguments[i - 1] : NULL};
    return expr->definition->compute(eval, expr->definition, &arguments[expr->count - 1]);
}

static Value eval_function(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < expr->count; i++)
        arguments[i] = eval_expr(eval, expr->operands[i], frame);
    return function_call(eval, expr->function, arguments, expr->count);
}

/*
 * Finds a key that differs from `key` only in case. A missing field is null, not an error, so
 * without this a resource that says `Headless: true` would pass for one that leaves `headless`
 * unset.
 */
static const Value *find_miscased(Value from, const char *key)
{
    const char *map = from.source ? from.source->key : NULL;
    if (!map || from.kind != VALUE_MAP || same_text(map, "labels") || same_text(map, "annotations"))
        return NULL;
    for (size_t i = 0; i < from.count; i++)
        if (differs_only_in_case(from.members[i].key, key))
            return &from.members[i].value;
    return NULL;
}

static Value eval_select(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value from = eval_expr(eval, expr->operands[0], frame);
    if (expr->kind == EXPR_HAS && is_settled(from) && from.kind != VALUE_MAP && !is_unset(from))
        return value_made_from(eval->pool, value_bool(false), from);
    Value field = value_select(eval->pool, from, expr->key);
    bool is_missed = expr->kind == EXPR_SELECT && field.kind == VALUE_NULL;
    const Value *miscased = is_missed ? find_miscased(from, expr->key) : NULL;
    if (miscased)
        return value_error(eval->pool, *miscased, "keys are case-sensitive; did you mean %s?",
                           expr->key);
    if (expr->kind == EXPR_SELECT || field.kind == VALUE_ERROR || !is_settled(from))
        return field;
    bool present = !is_unset(from) && value_member(from, expr->key);
    return value_made_from(eval->pool, value_bool(present), field);
}

static Value item_at(Pool *pool, Value list, Value index)
{
    if (index.kind == VALUE_REAL && index.real >= 0 && index.real < list.count &&
        index.real == (double)(int64_t)index.real)
        index = value_int((int64_t)index.real);
    if (index.kind != VALUE_INT)
        return value_wrong_type(pool, index, "an integer or a string");
    if (list.kind != VALUE_LIST && !is_unset(list))
        return value_wrong_type(pool, list, "a list");
    if (is_unset(list) || index.integer < 0 || index.integer >= list.count)
        return value_made_from(pool, (Value){.marks = list.marks & MARK_COPIED}, list);
    return value_because(pool, list.items[index.integer], list.because);
}

static Value eval_index(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value from = eval_expr(eval, expr->operands[0], frame);
    Value index = eval_expr(eval, expr->operands[1], frame);
    if (!is_settled(from) || !is_settled(index))
        return propagate(is_settled(from) ? index : from);
    bool names_no_member = is_unset(index) || index.kind == VALUE_TEXT;
    Value found = can_be_key(index) ? value_select(eval->pool, from, index.text)
                  : names_no_member ? NULL_VALUE
                                    : item_at(eval->pool, from, index);
    return value_made_from(eval->pool, found, index);
}

static Value eval_list(Eval *eval, const Expr *expr, const Frame *frame)
{
    ListBuilder list = {.pool = eval->pool};
    for (size_t i = 0; i < expr->count; i++) {
        Value item = eval_expr(eval, expr->operands[i], frame);
        if (item.kind == VALUE_ERROR)
            return item;
        list_add(&list, item);
    }
    return list_finish(&list);
}

static Value eval_map(Eval *eval, const Expr *expr, const Frame *frame)
{
    MapBuilder map = {.pool = eval->pool};
    for (size_t i = 0; i < expr->count; i += 2) {
        Value key = eval_expr(eval, expr->operands[i], frame);
        Value value = eval_expr(eval, expr->operands[i + 1], frame);
        if (!is_settled(key) || value.kind == VALUE_ERROR)
            return propagate(is_settled(key) ? value : key);
        if (key.kind != VALUE_TEXT)
            return value_wrong_type(eval->pool, key, "a string as a key");
        if (!can_be_key(key))
            return value_error(eval->pool, key, "a key cannot hold a NUL character");
        map_set(&map, key.text, value);
    }
    return map_finish(&map);
}

Value eval_condition(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value value = eval_expr(eval, expr, frame);
    if (!is_settled(value))
        return propagate(value);
    if (value.kind != VALUE_BOOL && !is_unset(value))
        return value_wrong_type(eval->pool, value, "a boolean");
    return value_made_from(eval->pool, value_bool(!is_unset(value) && value.boolean), value);
}

/*
 * Adds one operand to the result of && or ||. An operand equal to `deciding` (false for &&, true
 * for ||) settles the result, even if the others are unknown or errors.
 */
static Value combine(Pool *pool, Value so_far, Value next, bool deciding)
{
    if (next.kind == VALUE_BOOL && next.boolean == deciding)
        return next;
    if (so_far.kind == VALUE_ERROR || next.kind == VALUE_ERROR)
        return so_far.kind == VALUE_ERROR ? so_far : next;
    if (next.kind != VALUE_BOOL)
        return value_because(pool, next, so_far.because);
    return value_because(pool, so_far, next.because);
}

static Value eval_logic(Eval *eval, const Expr *expr, const Frame *frame)
{
    bool deciding = expr->kind == EXPR_OR;
    Value left = eval_condition(eval, expr->operands[0], frame);
    if (left.kind == VALUE_BOOL && left.boolean == deciding)
        return left;
    return combine(eval->pool, left, eval_condition(eval, expr->operands[1], frame), deciding);
}

/* Whether a branch that was not taken might have copied from the resource. */
static bool may_copy(const Expr *expr)
{
    if (expr->kind == EXPR_CHOICE)
        return may_copy(expr->operands[1]) || may_copy(expr->operands[2]);
    return expr->kind != EXPR_LITERAL && expr->kind != EXPR_LIST && expr->kind != EXPR_MAP;
}

static Value eval_choice(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value condition = eval_condition(eval, expr->operands[0], frame);
    /* Either branch may be the one, so the unknown result depends on the fields of both. */
    for (size_t i = 1; condition.kind == VALUE_UNKNOWN && i < expr->count; i++)
        condition =
            value_because(eval->pool, condition,
                          value_deep_trace(eval->pool, eval_expr(eval, expr->operands[i], frame)));
    if (condition.kind != VALUE_BOOL)
        return condition;
    Value chosen = eval_expr(eval, expr->operands[condition.boolean ? 1 : 2], frame);
    chosen.marks |= may_copy(expr->operands[condition.boolean ? 2 : 1]) ? MARK_COPIED : 0;
    return value_because(eval->pool, chosen, condition.because);
}

Value eval_range(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value range = eval_expr(eval, expr, frame);
    if (!is_settled(range))
        return propagate(range);
    if (range.kind == VALUE_LIST && !is_unset(range))
        return range;
    if (range.kind != VALUE_MAP && !is_unset(range))
        return value_wrong_type(eval->pool, range, "a list");
    ListBuilder keys = {.pool = eval->pool};
    for (size_t i = 0; !is_unset(range) && i < range.count; i++)
        list_add(&keys, value_text(range.members[i].key));
    Value list = value_made_from(eval->pool, list_finish(&keys), range);
    list.marks = range.marks & (MARK_COPIED | MARK_OPEN);
    return list;
}

static Value eval_quantifier(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value range = eval_range(eval, expr->operands[0], frame);
    if (range.kind != VALUE_LIST)
        return range;
    bool deciding = expr->kind == EXPR_EXISTS;
    Value result = value_bool(!deciding);
    for (size_t i = 0; i < range.count; i++) {
        Value next = eval_condition(eval, expr->operands[1], &(Frame){range.items[i], frame});
        result = combine(eval->pool, result, next, deciding);
        if (result.kind == VALUE_BOOL && result.boolean == deciding)
            return result;
    }
    /* No single item decided the result, so it is traced to the list as a whole. */
    return result.kind == VALUE_BOOL ? value_made_from(eval->pool, value_bool(!deciding), range)
                                     : result;
}

static Value eval_comprehension(Eval *eval, const Expr *expr, const Frame *frame)
{
    Value range = eval_range(eval, expr->operands[0], frame);
    if (range.kind != VALUE_LIST)
        return range;
    bool filtering = expr->kind == EXPR_FILTER;
    ListBuilder list = {.pool = eval->pool};
    for (size_t i = 0; i < range.count; i++) {
        Frame item = {range.items[i], frame};
        Value result = (filtering ? eval_condition : eval_expr)(eval, expr->operands[1], &item);
        if (filtering ? result.kind != VALUE_BOOL : result.kind == VALUE_ERROR)
            return result;
        if (!filtering || result.boolean)
            list_add(&list, filtering ? item.value : result);
    }
    Value result = value_made_from(eval->pool, list_finish(&list), range);
    result.marks = range.marks & (MARK_COPIED | MARK_OPEN);
    return result;
}

static Value (*const evaluators[])(Eval *, const Expr *, const Frame *) = {
    [EXPR_LITERAL] = eval_literal,
    [EXPR_LOCAL] = eval_local,
    [EXPR_DEFINITION] = eval_definition,
    [EXPR_FUNCTION] = eval_function,
    [EXPR_SELECT] = eval_select,
    [EXPR_HAS] = eval_select,
    [EXPR_INDEX] = eval_index,
    [EXPR_LIST] = eval_list,
    [EXPR_MAP] = eval_map,
    [EXPR_AND] = eval_logic,
    [EXPR_OR] = eval_logic,
    [EXPR_CHOICE] = eval_choice,
    [EXPR_ALL] = eval_quantifier,
    [EXPR_EXISTS] = eval_quantifier,
    [EXPR_FILTER] = eval_comprehension,
    [EXPR_TRANSFORM] = eval_comprehension,
};

Value eval_expr(Eval *eval, const Expr *expr, const Frame *frame)
{
    eval_spend(eval, 1);
    if (++eval->depth > MAX_CALL_DEPTH)
        pool_fail(eval->pool, "the spec's expressions nest more than %d deep", MAX_CALL_DEPTH);
    Value value = evaluators[expr->kind](eval, expr, frame);
    eval->depth--;
    /*
     * An error that no field of the resource caused is a fault of the spec, so say where in the
     * spec it is.
     */
    if (value.kind == VALUE_ERROR && !value.source && !starts_with(value.text, "the spec"))
        value =
            value_error(eval->pool, value, "the spec fails at %s: %s", expr->pointer, value.text);
    return value;
}
