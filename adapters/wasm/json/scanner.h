/* Cuts JSON text into tokens. */
#ifndef SPECDRIFT_WASM_SCANNER_H
#define SPECDRIFT_WASM_SCANNER_H

#include <jansson.h>

/* A bracket, a colon or a comma stands for itself. */
enum { TOKEN_END, TOKEN_STRING, TOKEN_SCALAR, TOKEN_INVALID };

typedef struct {
    const char *at; /* After a fault, it is where jansson would report that fault. */
    const char *end;
    const char *fault;
    int token;
    const char *bytes; /* Of a string, with its escapes replaced. No NUL ends it. */
    size_t length;
    json_t *scalar; /* Any other than a string. */
} Scanner;

/* Move to the next token, and give its kind. */
int scan(Scanner *scanner);

#endif
