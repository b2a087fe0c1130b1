/* Expressions: a nil-safe subset of CEL. docs/specs.md describes the language. */
#ifndef SPECDRIFT_EXPR_H
#define SPECDRIFT_EXPR_H

#include "expression/value.h"

enum { MAX_ARGUMENTS = 8, MAX_EXPRESSION_DEPTH = 64 };

typedef enum {
    EXPR_LITERAL,
    EXPR_LOCAL,
    EXPR_DEFINITION,
    EXPR_FUNCTION, /* An operator too. A method's receiver is its first operand. */
    EXPR_SELECT,
    EXPR_HAS,
    EXPR_INDEX,
    EXPR_LIST,
    EXPR_MAP, /* Keys and values take turns. */
    EXPR_AND,
    EXPR_OR,
    EXPR_CHOICE,
    EXPR_ALL, /* In these four, the second operand sees each item of the first as a local. */
    EXPR_EXISTS,
    EXPR_FILTER,
    EXPR_TRANSFORM,
} ExprKind;

typedef struct Expr {
    ExprKind kind;
    int height;
    const char *pointer; /* Where it stands in the spec. */
    int offset;
    const struct Expr **operands;
    size_t count;
    union {
        Value literal;
        size_t distance; /* How many locals were bound after this one. */
        const char *key;
        const struct Definition *definition;
        const struct Function *function;
    };
} Expr;

typedef struct Frame {
    Value value;
    const struct Frame *outer;
} Frame;

typedef struct Eval {
    Pool *pool;
    struct Memo *memos;
    long steps;
    int depth;
    bool depends_on_live; /* Set by a definition whose value differs from one object to the next. */
    void *host;
} Eval;

/* A name that a spec or its host defines. Its arguments arrive as locals. */
typedef struct Definition {
    const char *name;
    const char **parameters;
    size_t arity;
    size_t slot;
    Value (*compute)(Eval *eval, const struct Definition *definition, const Frame *frame);
    const Expr *expression;
    const struct Template *fragment;
    const char *const *fields; /* If given, the only fields that it has. */
    const struct Definition **uses;
    size_t use_count;
} Definition;

typedef struct Local {
    const char *name;
    const struct Local *outer;
} Local;

typedef struct {
    Pool *pool;
    Definition *definitions;
    size_t definition_count;
    Definition *owner; /* The definition being compiled, if any. */
    const Local *locals;
} Scope;

/* Parse all of `text`. A fault fails the pool, naming `pointer`. */
const Expr *expr_parse(const Scope *scope, const char *text, const char *pointer);
/* Parse from `*offset` to the closing brace of a ${...}, and step past that. */
const Expr *expr_parse_embedded(const Scope *scope, const char *text, size_t *offset,
                                const char *pointer);

/* Start, or start again with nothing remembered. */
void eval_reset(Eval *eval, size_t definition_count);
Value eval_expr(Eval *eval, const Expr *expr, const Frame *frame);
/* True or false, with null as false; or else what stands in the way. */
Value eval_condition(Eval *eval, const Expr *expr, const Frame *frame);
/* What a loop goes over: a list's items, a map's keys or nothing; or what stands in the way. */
Value eval_range(Eval *eval, const Expr *expr, const Frame *frame);
/* Count work against the limit of one evaluation. */
void eval_spend(Eval *eval, size_t steps);

#endif
