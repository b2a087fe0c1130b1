/* Defines the syntax tree of a pattern, and the parser's state. */
#ifndef SPECDRIFT_SYNTAX_H
#define SPECDRIFT_SYNTAX_H

#include "base/text.h"

enum { REGEX_UNBOUNDED = -1 };

typedef struct {
    uint32_t first, last;
} CharacterRange;

typedef struct {
    CharacterRange *ranges;
    size_t count;
    bool negated;
} CharacterSet;

typedef enum { TERM_SET, TERM_ANCHOR, TERM_SEQUENCE, TERM_CHOICE, TERM_REPEAT } TermKind;

typedef struct Term {
    TermKind kind;
    CharacterSet set;
    char anchor; /* The letter of its escape: A, z, b or B. */
    int least, most;
    struct Term *last_child;
    struct Term *previous; /* The sibling before this one. */
} Term;

typedef struct {
    Pool *pool;
    const char *at;
    bool failed;
} PatternReader;

/* NULL if the pattern cannot be read. */
const Term *regex_parse(Pool *pool, const char *pattern);

/* Read what stands for one character: a literal, a dot, an escape or a class in brackets. */
CharacterSet regex_read_set(PatternReader *reader);
bool regex_set_has(const CharacterSet *set, uint32_t character);

#endif
