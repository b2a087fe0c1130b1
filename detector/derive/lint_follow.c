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
} Walk;

static FieldSet follow(Walk walk, const Expr *expr);
static FieldSet follow_template(Walk walk, const Template *template);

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

static void read_whole(Walk walk, const Expr *expr)
{
    if (expr)
        mark_read(walk.lint, follow(walk, expr), true);
}

static FieldSet step_down(Walk walk, FieldSet from, const char *key, const Expr *at)
{
    Pool *pool = walk.lint->pool;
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
            add_field(pool, &to, lint_step(walk.lint, from.fields[i], name, "", -1));
        if (!properties)
            add_field(pool, &to,
                      lint_step(walk.lint, from.fields[i], key, at->pointer, at->offset));
    }
    return to;
}

/* When `from` may be several fields, it is enough that one of them has the key. */
static FieldSet select_field(Walk walk, FieldSet from, const char *key, const Expr *at)
{
    FieldSet having = {0};
    for (size_t i = 0; key && i < from.count; i++)
        if (field_of(dig(from.fields[i].schema, "properties"), key))
            add_field(walk.lint->pool, &having, from.fields[i]);
    FieldSet to = step_down(walk, having.count && !from.is_list ? having : from, key, at);
    if (to.count == 1 && same_text(to.fields[0].path, "metadata.name"))
        to.nullable = false;
    for (size_t i = 0; i < to.count; i++)
        to.fields[i].read_at = at;
    return to;
}

static FieldSet follow_definition(Walk walk, const Expr *expr)
{
    Lint *lint = walk.lint;
    const Definition *definition = expr->definition;
    Binding arguments[MAX_ARGUMENTS];
    for (size_t i = 0; i < expr->count; i++)
        arguments[i] = (Binding){follow(walk, expr->operands[i]), i ? &arguments[i - 1] : NULL};
    walk.locals = expr->count ? &arguments[expr->count - 1] : NULL;
    if (definition->expression)
        return follow(walk, definition->expression);
    if (definition->fragment)
        return follow_template(walk, definition->fragment);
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

static FieldSet follow_first(Walk walk, const Expr *expr)
{
    FieldSet result = {0};
    for (size_t i = 0; i < expr->count; i++) {
        FieldSet operand = follow(walk, expr->operands[i]);
        lint_check_fallback(walk.lint, result, operand);
        for (size_t j = 0; j < result.count; j++)
            result.fields[j].has_fallback = true;
        result = merged(walk.lint->pool, (FieldSet){result.fields, result.count}, operand);
    }
    return result;
}

static void follow_comparison(Walk walk, const Expr *expr)
{
    FieldSet sides[] = {follow(walk, expr->operands[0]), follow(walk, expr->operands[1])};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        check_comparison(walk.lint, expr, sides[i], expr->operands[1 - i]);
        lint_require_fallback(walk.lint, sides[i], &sides[1 - i]);
        mark_read(walk.lint, sides[i], false);
    }
}

static void follow_membership(Walk walk, const Expr *expr)
{
    FieldSet item = follow(walk, expr->operands[0]);
    FieldSet list = follow(walk, expr->operands[1]);
    FieldSet choices =
        step_down(walk, (FieldSet){.literals = list.literals, list.literal_count}, NULL, expr);
    lint_require_fallback(walk.lint, item, &choices);
    mark_read(walk.lint, item, false);
    mark_read(walk.lint, list, true);
}

static FieldSet follow_function(Walk walk, const Expr *expr)
{
    static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">=", NULL};
    const char *name = expr->function->name;
    if (same_text(name, "first"))
        return follow_first(walk, expr);
    if (same_text(name, "last"))
        return step_down(walk, follow(walk, expr->operands[0]), NULL, expr);
    if (is_one_of(name, comparisons))
        follow_comparison(walk, expr);
    else if (same_text(name, "in"))
        follow_membership(walk, expr);
    else
        for (size_t i = 0; i < expr->count; i++)
            mark_read(walk.lint, follow(walk, expr->operands[i]), !same_text(name, "size"));
    return (FieldSet){0};
}

static Binding item_of(Walk walk, FieldSet range, const Expr *at)
{
    Binding item = {step_down(walk, range, NULL, at), walk.locals};
    item.set.nullable = false;
    return item;
}

static Binding bind_item(Walk walk, const Expr *range, bool copies_items)
{
    FieldSet list = range ? follow(walk, range) : (FieldSet){0};
    mark_read(walk.lint, list, copies_items);
    return item_of(walk, list, range);
}

static FieldSet follow_loop(Walk walk, const Expr *expr)
{
    FieldSet range = follow(walk, expr->operands[0]);
    mark_read(walk.lint, range, false);
    Binding item = item_of(walk, range, expr);
    walk.locals = &item;
    if (expr->kind != EXPR_TRANSFORM) {
        read_whole(walk, expr->operands[1]);
        return expr->kind == EXPR_FILTER ? range : (FieldSet){0};
    }
    FieldSet items = follow(walk, expr->operands[1]);
    return (FieldSet){items.fields, items.count, .is_list = true};
}

/* In spec[part], where part is one of some literal names, only those fields are read. */
static FieldSet select_by_index(Walk walk, FieldSet from, const Expr *expr)
{
    FieldSet keys = follow(walk, expr->operands[1]);
    mark_read(walk.lint, keys, true);
    FieldSet all = {0};
    for (size_t i = 0; i < keys.literal_count; i++) {
        if (keys.literals[i].kind != VALUE_TEXT)
            return select_field(walk, from, NULL, expr);
        FieldSet one = select_field(walk, from, keys.literals[i].text, expr);
        all = i ? merged(walk.lint->pool, all, one) : one;
    }
    return keys.literal_count ? all : select_field(walk, from, NULL, expr);
}

static FieldSet follow_member(Walk walk, const Expr *expr)
{
    FieldSet from = follow(walk, expr->operands[0]);
    if (expr->kind == EXPR_INDEX)
        return select_by_index(walk, from, expr);
    FieldSet field = select_field(walk, from, expr->key, expr);
    if (expr->kind != EXPR_HAS)
        return field;
    mark_read(walk.lint, field, false);
    return (FieldSet){0};
}

static FieldSet follow_list(Walk walk, const Expr *expr)
{
    Pool *pool = walk.lint->pool;
    ListBuilder items = {.pool = pool};
    for (size_t i = 0; i < expr->count; i++) {
        FieldSet item = follow(walk, expr->operands[i]);
        mark_read(walk.lint, item, true);
        if (item.literal_count == 1)
            list_add(&items, item.literals[0]);
    }
    return items.count == expr->count ? literal_set(pool, list_finish(&items)) : (FieldSet){0};
}

static FieldSet follow_local(Walk walk, const Expr *expr)
{
    for (size_t i = 0; walk.locals && i < expr->distance; i++)
        walk.locals = walk.locals->outer;
    return walk.locals ? walk.locals->set : (FieldSet){0};
}

static FieldSet follow(Walk walk, const Expr *expr)
{
    if (++walk.lint->steps > MAX_LINT_STEPS || ++walk.depth > MAX_LINT_DEPTH)
        pool_fail_at(walk.lint->pool, expr->pointer, expr->offset, "it is too intricate to lint");
    if (expr->kind == EXPR_LITERAL)
        return literal_set(walk.lint->pool, expr->literal);
    if (expr->kind == EXPR_LIST)
        return follow_list(walk, expr);
    if (expr->kind == EXPR_LOCAL)
        return follow_local(walk, expr);
    if (expr->kind == EXPR_DEFINITION)
        return follow_definition(walk, expr);
    if (expr->kind == EXPR_FUNCTION)
        return follow_function(walk, expr);
    if (expr->kind == EXPR_SELECT || expr->kind == EXPR_HAS || expr->kind == EXPR_INDEX)
        return follow_member(walk, expr);
    if (expr->kind >= EXPR_ALL)
        return follow_loop(walk, expr);
    for (size_t i = 0; i < (expr->kind == EXPR_CHOICE ? 1 : expr->count); i++)
        read_whole(walk, expr->operands[i]);
    if (expr->kind != EXPR_CHOICE)
        return (FieldSet){0};
    return merged(walk.lint->pool, follow(walk, expr->operands[1]),
                  follow(walk, expr->operands[2]));
}

static void read_whole_template(Walk walk, const Template *template)
{
    if (template)
        mark_read(walk.lint, follow_template(walk, template), true);
}

static FieldSet follow_template(Walk walk, const Template *template)
{
    if (template->kind == TEMPLATE_CONSTANT)
        return literal_set(walk.lint->pool, template->constant);
    if (template->kind == TEMPLATE_EXPRESSION)
        return follow(walk, template->expr);
    if (template->kind == TEMPLATE_EACH) {
        Binding item = bind_item(walk, template->expr, template->count == 0);
        walk.locals = &item;
        read_whole_template(walk, template->count ? template->children[0] : NULL);
        return (FieldSet){0};
    }
    read_whole(walk, template->expr);
    for (size_t i = 0; i < template->count; i++)
        read_whole_template(walk, template->children[i]);
    return (FieldSet){0};
}

void lint_follow_spec(Lint *lint)
{
    const specdrift_spec *spec = lint->spec;
    const Clauses lists[] = {spec->releases, spec->skips, spec->refusals, spec->ignored,
                             spec->unchecked};
    Walk walk = {.lint = lint};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            read_whole(walk, lists[i].items[j].condition);
    for (size_t i = 0; i < spec->error_condition_count; i++)
        read_whole((Walk){lint, &(Binding){{0}, NULL}}, spec->error_conditions[i].test);
    read_whole(walk, spec->owns);
    read_whole(walk, spec->version);
    for (size_t i = 0; i < spec->input_count; i++) {
        read_whole_template(walk, spec->inputs[i].address.name);
        read_whole_template(walk, spec->inputs[i].address.namespace);
    }
    for (size_t i = 0; i < spec->object_count; i++) {
        const ObjectTemplate *object = &spec->objects[i];
        Binding item = bind_item(walk, object->range, false);
        Walk inner = {lint, object->range ? &item : NULL};
        read_whole(inner, object->condition);
        read_whole(inner, object->restart_loses_data);
        read_whole_template(inner, object->data_location);
        read_whole_template(inner, object->body);
    }
}
