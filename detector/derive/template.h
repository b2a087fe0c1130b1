/* A manifest with holes in it. */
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
    TEMPLATE_MAP,    /* Keys and values take turns. */
    TEMPLATE_LAYERS, /* Maps, from the lowest to the highest. */
    TEMPLATE_IF,     /* The branch for true, and maybe one for false. */
    TEMPLATE_EACH,   /* Maybe a body, which sees each item as a local. */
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
/* Compile a map as if it lacked the keys in a list that ends with NULL. */
const Template *template_compile_without(const Scope *scope, Part map, const char *const *keys);
/* A bare expression, as after $if. NULL if the part is absent. */
const Expr *compile_expression(const Scope *scope, Part part);

Value template_expand(Eval *eval, const Template *template, const Frame *frame);

#endif
