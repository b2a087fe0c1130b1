/* The scanner reads the text of an expression one token at a time, for the parser. */
#ifndef SPECDRIFT_SCANNER_H
#define SPECDRIFT_SCANNER_H

#include "expression/value.h"

typedef struct {
    Pool *pool;
    const char *text;
    const char *at;
    const char *pointer;
} Scanner;

_Noreturn void scan_fail(const Scanner *scanner, int offset, const char *format, ...)
    PRINTF_LIKE(3);
/* Skips space, and gives the offset of what follows. */
int scan_offset(Scanner *scanner);
/* Steps past the symbol if it comes next, and says whether it did. */
bool scan_symbol(Scanner *scanner, const char *symbol);
void scan_require(Scanner *scanner, const char *symbol);
/* NULL if no name follows. */
const char *scan_name(Scanner *scanner);
bool scan_literal(Scanner *scanner, Value *literal);

#endif
