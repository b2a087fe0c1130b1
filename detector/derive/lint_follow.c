/* Walks a spec's expressions and templates, and records which fields of the resource they read. */
#include "derive/lint.h"
#include "expression/functions.h"

enum { MAX_LINT_STEPS = 1000000, MAX_FIELDS = 1024, MAX_LINT_DEPTH = 256 };

typedef struct Binding {
    FieldSet set;
    const struct Binding *outer;
} Binding;

typedef struct {
    Lint *lint;
    const Binding *locals;
    int depth;
} LintScope;

static FieldSet follow(LintScope scope, const Expr *expr);
static FieldSet follow_template(LintScope scope, const Template *template);

static void add_field(Pool *pool, FieldSet *set, SchemaField field)
{
    for (size_t i = 0; i < set->count; i++)
        if (same_text(set->fields[i].path, field.path))
            return;
    if (set->count < MAX_FIELDS)
        *PUSH(pool, set->fields, set->count) = field;
}

static void add_literals(Pool *pool, FieldSet *set, const Value *literals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *PUSH(pool, set->literals, set->literal_count) = literals[i];
}

static FieldSet literal_set(Pool *pool, Value literal)
{
    FieldSet set = {0};
    add_literals(pool, &set, &literal, 1);
    return set;
}

static FieldSet merged(Pool *pool, FieldSet a, FieldSet b)
{
    FieldSet both = {.is_list = a.is_list || b.is_list, .nullable = a.nullable || b.nullable};
    for (size_t i = 0; i < a.count + b.count; i++)
        add_field(pool, &both, i < a.count ? a.fields[i] : b.fields[i - a.count]);
    if (a.literal_count && b.literal_count && a.literal_count + b.literal_count < MAX_FIELDS) {
        add_literals(pool, &both, a.literals, a.literal_count);
        add_literals(pool, &both, b.literals, b.literal_count);
    }
    return both;
}

/*
 * Records the fields as read. `whole` is false for a use such as has(spec.tls), which asks whether
 * a map exists without reading what is in it.
 */
static void mark_read(Lint *lint, FieldSet set, bool whole)
{
    if (whole)
        lint_require_fallback(lint, set, NULL);
    for (size_t i = 0; i < set.count; i++)
        if (whole || !json_object_get(lint->read, set.fields[i].path))
            put(lint->pool, lint->read, set.fields[i].path, json_boolean(whole));
}

static void read_whole(LintScope scope, const Expr *expr)
{
    if (expr)
        mark_read(scope.lint, follow(scope, expr), true);
}

static FieldSet step_down(LintScope scope, FieldSet from, const char *key, const Expr *at)
{
    Pool *pool = scope.lint->pool;
    FieldSet to = {.nullable = from.count > 0};
    for (const Value *literal = from.literals; from.literal_count-- > 0; literal++) {
        const Value *member = key ? value_member(*literal, key) : NULL;
        if (member || (!key && literal->kind == VALUE_LIST))
            add_literals(pool, &to, member ? member : literal->items, member ? 1 : literal->count);
    }
    if (from.is_list)
        return key ? to : merged(pool, to, (FieldSet){from.fields, from.count});
    for (size_t i = 0; i < from.count; i++) {
        const char *name;
        const json_t *schema;
        const json_t *properties = key ? NULL : dig(from.fields[i].schema, "properties");
        EACH_FIELD (name, schema, properties)
            add_field(pool, &to, lint_step(scope.lint, from.fields[i], name, "", -1));
        if (!properties)
            add_field(pool, &to,
                      lint_step(scope.lint, from.fields[i], key, at->pointer, at->offset));
    }
    return to;
}

/* When `from` may be several fields, it is enough that one of them has the key. */
static FieldSet select_field(LintScope scope, FieldSet from, const char *key, const Expr *at)
{
    FieldSet having = {0};
    for (size_t i = 0; key && i < from.count; i++)
        if (field_of(dig(from.fields[i].schema, "properties"), key))
            add_field(scope.lint->pool, &having, from.fields[i]);
    FieldSet to = step_down(scope, having.count && !from.is_list ? having : from, key, at);
    if (to.count == 1 && same_text(to.fields[0].path, "metadata.name"))
        to.nullable = false;
    for (size_t i = 0; i < to.count; i++)
        to.fields[i].read_at = at;
    return to;
}

static FieldSet follow_definition(LintScope scope, const Expr *expr)
{
    Lint *lint = scope.lint;
    const Definition *definition = expr->definition;
    Binding arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < expr->count; i++)
        arguments[i] = (Binding){follow(scope, expr->operands[i]), i ? &arguments[i - 1] : NULL};
    scope.locals = expr->count ? &arguments[expr->count - 1] : NULL;
    if (definition->expression)
        return follow(scope, definition->expression);
    if (definition->fragment)
        return follow_template(scope, definition->fragment);
    FieldSet set = {0};
    if (is_one_of(definition->name, (const char *[]){"spec", "metadata", "status", NULL}))
        add_field(lint->pool, &set,
                  lint_step(lint, (SchemaField){"", lint->schema}, definition->name, "", -1));
    return set;
}

/* An absent field is null, which is not 0, "" or false, and is neither less nor more than 1. */
static void check_comparison(Lint *lint, const Expr *expr, FieldSet field, const Expr *other)
{
    const char *name = expr->function->name;
    if (!field.nullable || !field.count || other->kind != EXPR_LITERAL)
        return;
    Value literal = other->literal;
    bool is_zero = literal.kind == VALUE_BOOL ? !literal.boolean
                   : is_number(literal)       ? number_of(literal) == 0
                                              : literal.kind == VALUE_TEXT && literal.count == 0;
    bool at_zero = other == expr->operands[1] ? *name == '<' : *name == '>';
    if (*name == '=' || *name == '!' ? is_zero : at_zero && is_number(literal))
        lint_report(lint, "warning", expr->pointer, expr->offset,
                    format_text(lint->pool,
                                "an absent %s is null, which %s takes for no number, string or "
                                "boolean; give its default with first()",
                                field.fields[0].path, name));
}

static FieldSet follow_first(LintScope scope, const Expr *expr)
{
    FieldSet result = {0};
    for (size_t i = 0; i < expr->count; i++) {
        FieldSet operand = follow(scope, expr->operands[i]);
        lint_check_fallback(scope.lint, result, operand);
        for (size_t j = 0; j < result.count; j++)
            result.fields[j].has_fallback = true;
        result = merged(scope.lint->pool, (FieldSet){result.fields, result.count}, operand);
    }
    return result;
}

static void follow_comparison(LintScope scope, const Expr *expr)
{
    FieldSet sides[] = {follow(scope, expr->operands[0]), follow(scope, expr->operands[1])};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        check_comparison(scope.lint, expr, sides[i], expr->operands[1 - i]);
        lint_require_fallback(scope.lint, sides[i], &sides[1 - i]);
        mark_read(scope.lint, sides[i], false);
    }
}

static void follow_membership(LintScope scope, const Expr *expr)
{
    FieldSet item = follow(scope, expr->operands[0]);
    FieldSet list = follow(scope, expr->operands[1]);
    FieldSet choices =
        step_down(scope, (FieldSet){.literals = list.literals, list.literal_count}, NULL, expr);
    lint_require_fallback(scope.lint, item, &choices);
    mark_read(scope.lint, item, false);
    mark_read(scope.lint, list, true);
}

static FieldSet follow_function(LintScope scope, const Expr *expr)
{
    static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">=", NULL};
    const char *name = expr->function->name;
    if (same_text(name, "first"))
        return follow_first(scope, expr);
    if (same_text(name, "last"))
        return step_down(scope, follow(scope, expr->operands[0]), NULL, expr);
    if (is_one_of(name, comparisons))
        follow_comparison(scope, expr);
    else if (same_text(name, "in"))
        follow_membership(scope, expr);
    else
        for (size_t i = 0; i < expr->count; i++)
            mark_read(scope.lint, follow(scope, expr->operands[i]), !same_text(name, "size"));
    return (FieldSet){0};
}

static Binding item_of(LintScope scope, FieldSet range, const Expr *at)
{
    Binding item = {step_down(scope, range, NULL, at), scope.locals};
    item.set.nullable = false;
    return item;
}

static Binding bind_item(LintScope scope, const Expr *range, bool copies_items)
{
    FieldSet list = range ? follow(scope, range) : (FieldSet){0};
    mark_read(scope.lint, list, copies_items);
    return item_of(scope, list, range);
}

static FieldSet follow_loop(LintScope scope, const Expr *expr)
{
    FieldSet range = follow(scope, expr->operands[0]);
    mark_read(scope.lint, range, false);
    Binding item = item_of(scope, range, expr);
    scope.locals = &item;
    if (expr->kind != EXPR_TRANSFORM) {
        read_whole(scope, expr->operands[1]);
        return expr->kind == EXPR_FILTER ? range : (FieldSet){0};
    }
    FieldSet items = follow(scope, expr->operands[1]);
    return (FieldSet){items.fields, items.count, .is_list = true};
}

/* In spec[part], where part is one of some literal names, only those fields are read. */
static FieldSet select_by_index(LintScope scope, FieldSet from, const Expr *expr)
{
    FieldSet keys = follow(scope, expr->operands[1]);
    mark_read(scope.lint, keys, true);
    FieldSet all = {0};
    for (size_t i = 0; i < keys.literal_count; i++) {
        if (keys.literals[i].kind != VALUE_TEXT)
            return select_field(scope, from, NULL, expr);
        FieldSet one = select_field(scope, from, keys.literals[i].text, expr);
        all = i ? merged(scope.lint->pool, all, one) : one;
    }
    return keys.literal_count ? all : select_field(scope, from, NULL, expr);
}

static FieldSet follow_member(LintScope scope, const Expr *expr)
{
    FieldSet from = follow(scope, expr->operands[0]);
    if (expr->kind == EXPR_INDEX)
        return select_by_index(scope, from, expr);
    FieldSet field = select_field(scope, from, expr->key, expr);
    if (expr->kind != EXPR_HAS)
        return field;
    mark_read(scope.lint, field, false);
    return (FieldSet){0};
}

static FieldSet follow_list(LintScope scope, const Expr *expr)
{
    Pool *pool = scope.lint->pool;
    ListBuilder items = {.pool = pool};
    for (size_t i = 0; i < expr->count; i++) {
        FieldSet item = follow(scope, expr->operands[i]);
        mark_read(scope.lint, item, true);
        if (item.literal_count == 1)
            list_add(&items, item.literals[0]);
    }
    return items.count == expr->count ? literal_set(pool, list_finish(&items)) : (FieldSet){0};
}

static FieldSet follow_local(LintScope scope, const Expr *expr)
{
    for (size_t i = 0; scope.locals && i < expr->distance; i++)
        scope.locals = scope.locals->outer;
    return scope.locals ? scope.locals->set : (FieldSet){0};
}

static FieldSet follow(LintScope scope, const Expr *expr)
{
    if (++scope.lint->steps > MAX_LINT_STEPS || ++scope.depth > MAX_LINT_DEPTH)
        pool_fail_at(scope.lint->pool, expr->pointer, expr->offset, "it is too intricate to lint");
    if (expr->kind == EXPR_LITERAL)
        return literal_set(scope.lint->pool, expr->literal);
    if (expr->kind == EXPR_LIST)
        return follow_list(scope, expr);
    if (expr->kind == EXPR_LOCAL)
        return follow_local(scope, expr);
    if (expr->kind == EXPR_DEFINITION)
        return follow_definition(scope, expr);
    if (expr->kind == EXPR_FUNCTION)
        return follow_function(scope, expr);
    if (expr->kind == EXPR_SELECT || expr->kind == EXPR_HAS || expr->kind == EXPR_INDEX)
        return follow_member(scope, expr);
    if (expr->kind >= EXPR_ALL)
        return follow_loop(scope, expr);
    for (size_t i = 0; i < (expr->kind == EXPR_CHOICE ? 1 : expr->count); i++)
        read_whole(scope, expr->operands[i]);
    if (expr->kind != EXPR_CHOICE)
        return (FieldSet){0};
    return merged(scope.lint->pool, follow(scope, expr->operands[1]),
                  follow(scope, expr->operands[2]));
}

static void read_whole_template(LintScope scope, const Template *template)
{
    if (template)
        mark_read(scope.lint, follow_template(scope, template), true);
}

static FieldSet follow_template(LintScope scope, const Template *template)
{
    if (template->kind == TEMPLATE_CONSTANT)
        return literal_set(scope.lint->pool, template->constant);
    if (template->kind == TEMPLATE_EXPRESSION)
        return follow(scope, template->expr);
    if (template->kind == TEMPLATE_EACH) {
        Binding item = bind_item(scope, template->expr, template->count == 0);
        scope.locals = &item;
        read_whole_template(scope, template->count ? template->children[0] : NULL);
        return (FieldSet){0};
    }
    read_whole(scope, template->expr);
    for (size_t i = 0; i < template->count; i++)
        read_whole_template(scope, template->children[i]);
    return (FieldSet){0};
}

void lint_follow_spec(Lint *lint)
{
    const specdrift_spec *spec = lint->spec;
    const Clauses lists[] = {spec->releases, spec->skips, spec->refusals, spec->ignored,
                             spec->unchecked};
    LintScope scope = {.lint = lint};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            read_whole(scope, lists[i].items[j].condition);
    for (size_t i = 0; i < spec->error_condition_count; i++)
        read_whole((LintScope){lint, &(Binding){{0}, NULL}}, spec->error_conditions[i].test);
    read_whole(scope, spec->owns);
    read_whole(scope, spec->version);
    for (size_t i = 0; i < spec->input_count; i++) {
        read_whole_template(scope, spec->inputs[i].address.name);
        read_whole_template(scope, spec->inputs[i].address.namespace);
    }
    for (size_t i = 0; i < spec->object_count; i++) {
        const ObjectTemplate *object = &spec->objects[i];
        Binding item = bind_item(scope, object->range, false);
        LintScope inner = {lint, object->range ? &item : NULL};
        read_whole(inner, object->condition);
        read_whole(inner, object->restart_loses_data);
        read_whole_template(inner, object->data_location);
        read_whole_template(inner, object->body);
    }
}
