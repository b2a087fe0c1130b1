/*
 * Parses and evaluates a spec's expressions, which are a subset of CEL in which a missing field is
 * null instead of an error. docs/specs.md describes the language.
 */
#ifndef SPECDRIFT_EXPR_H
#define SPECDRIFT_EXPR_H

#include "expression/value.h"

enum { MAX_ARGUMENTS = 8, MAX_EXPRESSION_DEPTH = 64 };

typedef enum {
    EXPR_LITERAL,
    EXPR_LOCAL,
    EXPR_DEFINITION,
    EXPR_FUNCTION, /* A function or an operator. In x.f(y), x is the first operand. */
    EXPR_SELECT,
    EXPR_HAS,
    EXPR_INDEX,
    EXPR_LIST,
    EXPR_MAP, /* The operands are key, value, key, value and so on. */
    EXPR_AND,
    EXPR_OR,
    EXPR_CHOICE,
    EXPR_ALL, /* From here on, the second operand is evaluated for each item of the first. */
    EXPR_EXISTS,
    EXPR_FILTER,
    EXPR_TRANSFORM,
} ExprKind;

typedef struct Expr {
    ExprKind kind;
    int height;
    const char *pointer; /* Where it stands in the spec, as a JSON Pointer. */
    int offset;
    const struct Expr **operands;
    size_t count;
    union {
        Value literal;
        size_t distance; /* For a local: how many frames outwards its value is. */
        const char *key;
        const struct Definition *definition;
        const struct Function *function;
    };
} Expr;

/* The value of one local (a loop item or an argument), linked to those bound before it. */
typedef struct Frame {
    Value value;
    const struct Frame *outer;
} Frame;

typedef struct Eval {
    Pool *pool;
    struct Memo *memos;
    long steps;
    int depth;
    /* Set when a value differs from one live object to the next, and so must not be cached. */
    bool depends_on_live;
    /* Passed through to the compute functions of definitions. */
    void *host;
} Eval;

/* A name that is predefined or that the spec defines. Its arguments are passed as locals. */
typedef struct Definition {
    const char *name;
    const char **parameters;
    size_t arity;
    size_t slot;
    Value (*compute)(Eval *eval, const struct Definition *definition, const Frame *frame);
    const Expr *expression;
    const struct Template *fragment;
    const char *const *fields; /* If not NULL, selecting any other field is a parse error. */
    const struct Definition **uses;
    size_t use_count;
    bool is_used; /* Some expression of the spec names it. */
    /* It is newer than format 1, so a stored spec may use the name for something of its own. */
    bool may_be_redefined;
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

/* Prepares for evaluation, and forgets any cached values. */
void eval_reset(Eval *eval, size_t definition_count);
Value eval_expr(Eval *eval, const Expr *expr, const Frame *frame);
/* Evaluates to true or false, with null as false. The result may also be unknown or an error. */
Value eval_condition(Eval *eval, const Expr *expr, const Frame *frame);
/*
 * Evaluates to the list that a loop goes over: a list's items, a map's keys, or an empty list for
 * null. The result may also be unknown or an error.
 */
Value eval_range(Eval *eval, const Expr *expr, const Frame *frame);
/* Counts steps of work, and fails the pool once an evaluation has taken too many. */
void eval_spend(Eval *eval, size_t steps);

#endif
