/* A template is a manifest that may contain ${...} expressions and directives such as $if. */
#ifndef SPECDRIFT_TEMPLATE_H
#define SPECDRIFT_TEMPLATE_H

#include "base/document.h"
#include "expression/expr.h"

typedef enum {
    TEMPLATE_CONSTANT,
    TEMPLATE_EXPRESSION,
    TEMPLATE_TEXT,
    TEMPLATE_JSON,
    TEMPLATE_LIST,
    TEMPLATE_MAP,    /* The children are key, value, key, value and so on. */
    TEMPLATE_LAYERS, /* The children are $base, the map's own keys and $overlay. Later ones win. */
    TEMPLATE_IF,     /* The children are the branch for true and, optionally, the one for false. */
    TEMPLATE_EACH,   /* The optional child is a body, which sees each item as a local. */
} TemplateKind;

typedef struct Template {
    TemplateKind kind;
    bool ordered;
    Value constant;
    const Expr *expr;
    const struct Template **children;
    size_t count;
} Template;

const Template *template_compile(const Scope *scope, Part part);
/* Compiles a map, leaving out the given keys. The list of keys ends with NULL. */
const Template *template_compile_without(const Scope *scope, Part map, const char *const *keys);
/* Compiles an expression written without ${...}, as after $if. NULL if the part is absent. */
const Expr *compile_expression(const Scope *scope, Part part);

Value template_expand(Eval *eval, const Template *template, const Frame *frame);

#endif
