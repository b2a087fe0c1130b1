/* The part of <stdio.h> that the detector uses. */
#ifndef SPECDRIFT_WASM_STDIO_H
#define SPECDRIFT_WASM_STDIO_H

#include <stdarg.h>
#include <stddef.h>

int snprintf(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments);

#endif
