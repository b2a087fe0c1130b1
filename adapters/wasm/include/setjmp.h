/* Stands in for <setjmp.h>. WebAssembly has no setjmp(), so the host unwinds the stack. */
#ifndef SPECDRIFT_WASM_SETJMP_H
#define SPECDRIFT_WASM_SETJMP_H

#include "host.h"

/* Only its address is used, to tell nested jobs apart. */
typedef char jmp_buf[1];

#define RUN_UNTIL_LONGJMP(escape, job, pool, context) host_try(escape, job, pool, context)
#define longjmp(escape, value) host_unwind(escape)

#endif
