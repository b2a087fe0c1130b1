/* Parses an expression by recursive descent, and resolves every name as it goes. */
#include "expression/functions.h"
#include "expression/scanner.h"
#include "regex/regex.h"

typedef struct {
    Scanner scanner;
    Scope scope;
    int depth;
} Parser;

static const Expr *parse_choice(Parser *parser);

static Expr *new_expr(Parser *parser, ExprKind kind, int offset)
{
    Expr *expr = NEW(parser->scope.pool, Expr);
    *expr = (Expr){.kind = kind, .pointer = parser->scanner.pointer, .offset = offset};
    return expr;
}

static void check_depth(Parser *parser, int depth)
{
    if (depth > MAX_EXPRESSION_DEPTH)
        scan_fail(&parser->scanner, scan_offset(&parser->scanner),
                  "the expression is more than %d levels deep", MAX_EXPRESSION_DEPTH);
}

static Expr *add_operand(Parser *parser, Expr *expr, const Expr *operand)
{
    *PUSH(parser->scope.pool, expr->operands, expr->count) = operand;
    expr->height = operand->height >= expr->height ? operand->height + 1 : expr->height;
    check_depth(parser, expr->height);
    return expr;
}

static Expr *parse_operands(Parser *parser, Expr *expr, const char *closing)
{
    while (!scan_symbol(&parser->scanner, closing)) {
        add_operand(parser, expr, parse_choice(parser));
        if (expr->kind == EXPR_MAP) {
            scan_require(&parser->scanner, ":");
            add_operand(parser, expr, parse_choice(parser));
        }
        if (!scan_symbol(&parser->scanner, ",")) {
            scan_require(&parser->scanner, closing);
            break;
        }
    }
    return expr;
}

/* The names that could stand where a method, or anything else, was written. */
static const char *const *names_in_scope(const Scope *scope, bool method)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; !method && i < scope->definition_count; i++)
        *PUSH(scope->pool, names, count) = scope->definitions[i].name;
    for (const Local *local = method ? NULL : scope->locals; local; local = local->outer)
        *PUSH(scope->pool, names, count) = local->name;
    for (const char *const *each = function_names(scope->pool, method); *each; each++)
        *PUSH(scope->pool, names, count) = *each;
    *PUSH(scope->pool, names, count) = NULL;
    return names;
}

static _Noreturn void fail_unknown_name(Parser *parser, const char *name, int offset, bool method)
{
    const Scope *scope = &parser->scope;
    const char *const *known = names_in_scope(scope, method);
    if (is_one_of(name, known))
        scan_fail(&parser->scanner, offset, "\"%s\" does not take these arguments", name);
    if (is_one_of(name, function_names(scope->pool, !method)))
        scan_fail(&parser->scanner, offset, "write it as %s%s(...)", method ? "" : "value.", name);
    scan_fail(&parser->scanner, offset, "unknown name \"%s\"%s", name,
              suggestion(scope->pool, name, known));
}

/* A bad pattern in a rare branch would otherwise first show in production. */
static void check_pattern(Parser *parser, const Expr *pattern)
{
    if (pattern->kind == EXPR_LITERAL && pattern->literal.kind == VALUE_TEXT &&
        !regex_compile(parser->scope.pool, pattern->literal.text, pattern->literal.count))
        scan_fail(&parser->scanner, pattern->offset, "the pattern is malformed, or not supported");
}

static const Expr *resolve_function(Parser *parser, Expr *call, const char *name, bool method)
{
    call->kind = EXPR_FUNCTION;
    call->function = function_find(name, method, call->count);
    if (!call->function)
        fail_unknown_name(parser, name, call->offset, method);
    if (same_text(name, "matches"))
        check_pattern(parser, call->operands[1]);
    return call;
}

static const Expr *resolve_definition(Parser *parser, Expr *call, const char *name)
{
    Scope *scope = &parser->scope;
    for (size_t i = 0; i < scope->definition_count; i++) {
        Definition *definition = &scope->definitions[i];
        if (!same_text(definition->name, name) || definition->arity != call->count)
            continue;
        definition->is_used = true;
        call->definition = definition;
        if (scope->owner)
            *PUSH(scope->pool, scope->owner->uses, scope->owner->use_count) = definition;
        return call;
    }
    return NULL;
}

static const Expr *parse_call(Parser *parser, Expr *call, const char *name)
{
    parse_operands(parser, call, ")");
    if (same_text(name, "has")) {
        if (call->count != 1 || call->operands[0]->kind != EXPR_SELECT)
            scan_fail(&parser->scanner, call->offset, "has() takes a field, as in has(spec.tls)");
        *call = *call->operands[0];
        call->kind = EXPR_HAS;
        return call;
    }
    const Expr *defined = call->count ? resolve_definition(parser, call, name) : NULL;
    return defined ? defined : resolve_function(parser, call, name, false);
}

static const Expr *parse_name(Parser *parser, const char *name, int offset)
{
    Expr *expr = new_expr(parser, EXPR_DEFINITION, offset);
    if (scan_symbol(&parser->scanner, "("))
        return parse_call(parser, expr, name);
    size_t distance = 0;
    for (const Local *local = parser->scope.locals; local; local = local->outer, distance++)
        if (same_text(local->name, name)) {
            expr->kind = EXPR_LOCAL;
            expr->distance = distance;
            return expr;
        }
    if (!resolve_definition(parser, expr, name))
        fail_unknown_name(parser, name, offset, false);
    return expr;
}

static const Expr *parse_primary(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    int offset = scan_offset(scanner);
    if (scan_symbol(scanner, "(")) {
        const Expr *inner = parse_choice(parser);
        scan_require(scanner, ")");
        return inner;
    }
    if (scan_symbol(scanner, "["))
        return parse_operands(parser, new_expr(parser, EXPR_LIST, offset), "]");
    if (scan_symbol(scanner, "{"))
        return parse_operands(parser, new_expr(parser, EXPR_MAP, offset), "}");
    Value literal;
    if (scan_literal(scanner, &literal)) {
        Expr *expr = new_expr(parser, EXPR_LITERAL, offset);
        expr->literal = literal;
        return expr;
    }
    const char *name = scan_name(scanner);
    if (!name)
        scan_fail(scanner, offset, "expected a value in the expression");
    return parse_name(parser, name, offset);
}

static const Expr *parse_loop(Parser *parser, Expr *loop)
{
    Local item = {scan_name(&parser->scanner), parser->scope.locals};
    if (!item.name)
        scan_fail(&parser->scanner, scan_offset(&parser->scanner), "expected a name for the item");
    scan_require(&parser->scanner, ",");
    parser->scope.locals = &item;
    add_operand(parser, loop, parse_choice(parser));
    /* list.map(x, test, result) is list.filter(x, test).map(x, result). */
    if (loop->kind == EXPR_TRANSFORM && scan_symbol(&parser->scanner, ",")) {
        loop->kind = EXPR_FILTER;
        loop = add_operand(parser, new_expr(parser, EXPR_TRANSFORM, loop->offset), loop);
        add_operand(parser, loop, parse_choice(parser));
    }
    parser->scope.locals = item.outer;
    scan_require(&parser->scanner, ")");
    return loop;
}

static const Expr *parse_method(Parser *parser, Expr *call, const char *name)
{
    static const char *const loops[] = {"all", "exists", "filter", "map"};
    for (size_t i = 0; i < COUNT_OF(loops); i++)
        if (same_text(name, loops[i])) {
            call->kind = (ExprKind)(EXPR_ALL + i);
            return parse_loop(parser, call);
        }
    return resolve_function(parser, parse_operands(parser, call, ")"), name, true);
}

static const Expr *parse_member(Parser *parser, const Expr *from)
{
    int offset = scan_offset(&parser->scanner);
    Expr *expr = add_operand(parser, new_expr(parser, EXPR_SELECT, offset), from);
    const char *name = scan_name(&parser->scanner);
    if (!name)
        scan_fail(&parser->scanner, offset, "expected a field's name after the dot");
    if (scan_symbol(&parser->scanner, "("))
        return parse_method(parser, expr, name);
    const char *const *fields = from->kind == EXPR_DEFINITION ? from->definition->fields : NULL;
    if (fields && !is_one_of(name, fields))
        scan_fail(&parser->scanner, offset, "\"%s\" is not declared under %s%s", name,
                  from->definition->name, suggestion(parser->scope.pool, name, fields));
    expr->key = name;
    return expr;
}

static const Expr *parse_postfix(Parser *parser)
{
    const Expr *expr = parse_primary(parser);
    for (;;) {
        int offset = scan_offset(&parser->scanner);
        if (scan_symbol(&parser->scanner, ".")) {
            expr = parse_member(parser, expr);
        } else if (scan_symbol(&parser->scanner, "[")) {
            Expr *index = add_operand(parser, new_expr(parser, EXPR_INDEX, offset), expr);
            expr = add_operand(parser, index, parse_choice(parser));
            scan_require(&parser->scanner, "]");
        } else {
            return expr;
        }
    }
}

static const Expr *parse_unary(Parser *parser)
{
    Scanner *scanner = &parser->scanner;
    int offset = scan_offset(scanner);
    const char *sign = *scanner->at == '!' ? "!" : "-";
    if (*scanner->at != *sign || (*sign == '-' && is_digit(scanner->at[1])))
        return parse_postfix(parser);
    scanner->at++;
    check_depth(parser, ++parser->depth);
    /* As in cel-go, two signs in a row cancel, whatever the operand's type: !!null is null. */
    bool doubled = scan_symbol(scanner, sign);
    const Expr *operand = parse_unary(parser);
    parser->depth--;
    if (doubled)
        return operand;
    Expr *expr = add_operand(parser, new_expr(parser, EXPR_FUNCTION, offset), operand);
    return resolve_function(parser, expr, sign, false);
}

/* The binary operators, from the lowest precedence to the highest. */
static const char *const precedence[][8] = {
    {"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">", "in"}, {"+", "-"}, {"*", "/", "%"},
};

static const Expr *parse_binary(Parser *parser, size_t level)
{
    if (level == COUNT_OF(precedence))
        return parse_unary(parser);
    const Expr *left = parse_binary(parser, level + 1);
    for (;;) {
        int offset = scan_offset(&parser->scanner);
        const char *const *symbol = precedence[level];
        while (*symbol && !scan_symbol(&parser->scanner, *symbol))
            symbol++;
        if (!*symbol)
            return left;
        Expr *expr = new_expr(parser, level == 0 ? EXPR_OR : EXPR_AND, offset);
        add_operand(parser, add_operand(parser, expr, left), parse_binary(parser, level + 1));
        left = level < 2 ? expr : resolve_function(parser, expr, *symbol, false);
    }
}

static const Expr *parse_choice(Parser *parser)
{
    check_depth(parser, ++parser->depth);
    const Expr *expr = parse_binary(parser, 0);
    if (scan_symbol(&parser->scanner, "?")) {
        Expr *choice = add_operand(parser, new_expr(parser, EXPR_CHOICE, expr->offset), expr);
        add_operand(parser, choice, parse_binary(parser, 0));
        scan_require(&parser->scanner, ":");
        expr = add_operand(parser, choice, parse_choice(parser));
    }
    parser->depth--;
    return expr;
}

const Expr *expr_parse(const Scope *scope, const char *text, const char *pointer)
{
    Parser parser = {.scanner = {scope->pool, text, text, pointer}, .scope = *scope};
    if (starts_with(text, "${"))
        scan_fail(&parser.scanner, 0, "write the expression here without ${...} around it");
    const Expr *expr = parse_choice(&parser);
    int offset = scan_offset(&parser.scanner);
    if (*parser.scanner.at)
        scan_fail(&parser.scanner, offset, "expected an operator or the end of the expression");
    return expr;
}

const Expr *expr_parse_embedded(const Scope *scope, const char *text, size_t *offset,
                                const char *pointer)
{
    Parser parser = {.scanner = {scope->pool, text, text + *offset, pointer}, .scope = *scope};
    const Expr *expr = parse_choice(&parser);
    scan_require(&parser.scanner, "}");
    *offset = (size_t)(parser.scanner.at - text);
    return expr;
}
