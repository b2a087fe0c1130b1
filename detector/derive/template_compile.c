/* Compiles the manifests in a spec into trees of Template nodes. */
#include "derive/template.h"

static const char *const directives[] = {"$if",   "$then",    "$else", "$each",    "$as",
                                         "$base", "$overlay", "$json", "$ordered", NULL};

static Template *new_template(const Scope *scope, TemplateKind kind)
{
    Template *template = NEW(scope->pool, Template);
    template->kind = kind;
    return template;
}

static Template *add_child(const Scope *scope, Template *parent, const Template *child)
{
    *PUSH(scope->pool, parent->children, parent->count) = child;
    return parent;
}

static const Template *constant(const Scope *scope, Value value)
{
    Template *template = new_template(scope, TEMPLATE_CONSTANT);
    template->constant = value;
    return template;
}

/* A list or map that contains no expressions is expanded once, now, into a constant. */
static const Template *folded(const Scope *scope, const Template *template)
{
    for (size_t i = 0; i < template->count; i++)
        if (template->children[i]->kind != TEMPLATE_CONSTANT)
            return template;
    return constant(scope, template_expand(&(Eval){.pool = scope->pool}, template, NULL));
}

const Expr *compile_expression(const Scope *scope, Part part)
{
    if (json_is_boolean(part.json) || json_is_number(part.json))
        return expr_parse(scope, encode_json(scope->pool, part.json), part.pointer);
    return part.json ? expr_parse(scope, part_text(part), part.pointer) : NULL;
}

static void end_literal(const Scope *scope, Template *parts, Text *literal)
{
    if (literal->length)
        add_child(scope, parts, constant(scope, value_built(literal)));
    *literal = (Text){.pool = scope->pool};
}

static const Template *compile_text(const Scope *scope, const char *text, const char *pointer)
{
    Template *parts = new_template(scope, TEMPLATE_TEXT);
    Text literal = {.pool = scope->pool};
    for (size_t at = 0; text[at];) {
        if (!starts_with(text + at, "${")) {
            bool escaped = starts_with(text + at, "$${");
            text_add_bytes(&literal, text + at + escaped, 1 + escaped);
            at += escaped ? 3 : 1;
            continue;
        }
        end_literal(scope, parts, &literal);
        at += 2;
        Template *hole = new_template(scope, TEMPLATE_EXPRESSION);
        hole->expr = expr_parse_embedded(scope, text, &at, pointer);
        add_child(scope, parts, hole);
    }
    end_literal(scope, parts, &literal);
    return parts->count == 1 ? parts->children[0] : folded(scope, parts);
}

static const Template *compile_list(const Scope *scope, Part part)
{
    Template *list = new_template(scope, TEMPLATE_LIST);
    for (size_t i = 0; i < json_array_size(part.json); i++) {
        Part item = part_item(part, i);
        if (json_object_size(item.json) == 1 && json_object_get(item.json, "$ordered"))
            list->ordered = part_flag(part_field(item, "$ordered"), false);
        else
            add_child(scope, list, template_compile(scope, item));
    }
    return folded(scope, list);
}

static const Template *compile_fields(const Scope *scope, Part part)
{
    Template *map = new_template(scope, TEMPLATE_MAP);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, part.json) {
        Part field = part_field(part, key);
        if (key[0] == '$' && is_letter(key[1]))
            part_fail(field, "%s%s",
                      is_one_of(key, directives) ? "it does not belong here" : "unknown directive",
                      is_one_of(key, directives) ? "" : suggestion(part.pool, key, directives));
        bool escaped = starts_with(key, "$$") && is_letter(key[2]);
        add_child(scope, map, compile_text(scope, key + escaped, field.pointer));
        add_child(scope, map, template_compile(scope, field));
    }
    return folded(scope, map);
}

static Part without(Part map, const char *const *keys)
{
    json_t *rest = new_object(map.pool);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, map.json)
        if (!is_one_of(key, keys))
            put(map.pool, rest, key, value);
    map.json = rest;
    return map;
}

/* What a directive applies to: its $then, or else the map's other keys. NULL if neither. */
static const Template *compile_body(const Scope *scope, Part rest)
{
    if (json_object_size(rest.json) == 1 && json_object_get(rest.json, "$then"))
        return template_compile(scope, part_field(rest, "$then"));
    return json_object_size(rest.json) ? template_compile(scope, rest) : NULL;
}

static const Template *compile_if(const Scope *scope, Part part)
{
    Template *choice = new_template(scope, TEMPLATE_IF);
    choice->expr = compile_expression(scope, part_required(part, "$if"));
    const Template *body = compile_body(scope, without(part, (const char *[]){"$if", "$else", 0}));
    if (!body)
        part_fail(part, "$if needs a $then, or other keys beside it");
    add_child(scope, choice, body);
    if (json_object_get(part.json, "$else"))
        add_child(scope, choice, template_compile(scope, part_field(part, "$else")));
    return choice;
}

static const Template *compile_each(const Scope *scope, Part part)
{
    Template *loop = new_template(scope, TEMPLATE_EACH);
    loop->expr = compile_expression(scope, part_required(part, "$each"));
    Part rest = without(part, (const char *[]){"$each", "$as", NULL});
    if (json_object_size(rest.json) == 0)
        return loop;
    Scope inner = *scope;
    inner.locals = &(Local){part_required_text(part, "$as"), scope->locals};
    return add_child(scope, loop, compile_body(&inner, rest));
}

static const Template *compile_layers(const Scope *scope, Part part)
{
    Template *layers = new_template(scope, TEMPLATE_LAYERS);
    add_child(scope, layers, template_compile(scope, part_field(part, "$base")));
    add_child(scope, layers,
              compile_fields(scope, without(part, (const char *[]){"$base", "$overlay", NULL})));
    return add_child(scope, layers, template_compile(scope, part_field(part, "$overlay")));
}

static const Template *compile_map(const Scope *scope, Part part)
{
    if (json_object_get(part.json, "$each"))
        return compile_each(scope, part);
    if (json_object_get(part.json, "$if"))
        return compile_if(scope, part);
    if (json_object_get(part.json, "$base") || json_object_get(part.json, "$overlay"))
        return compile_layers(scope, part);
    if (json_object_size(part.json) != 1 || !json_object_get(part.json, "$json"))
        return compile_fields(scope, part);
    const Template *text =
        compile_text(scope, part_required_text(part, "$json"), part_field(part, "$json").pointer);
    return add_child(scope, new_template(scope, TEMPLATE_JSON), text);
}

const Template *template_compile(const Scope *scope, Part part)
{
    if (json_is_object(part.json))
        return compile_map(scope, part);
    if (json_is_array(part.json))
        return compile_list(scope, part);
    if (json_is_string(part.json) && strstr(part_text(part), "${"))
        return compile_text(scope, part_text(part), part.pointer);
    return constant(scope, value_from_json(scope->pool, part.json, NULL));
}

const Template *template_compile_without(const Scope *scope, Part map, const char *const *keys)
{
    return compile_map(scope, without(map, keys));
}
