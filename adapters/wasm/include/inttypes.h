/* The part of <inttypes.h> that the detector uses. */
#ifndef SPECDRIFT_WASM_INTTYPES_H
#define SPECDRIFT_WASM_INTTYPES_H

#include <stdint.h>

#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"

#endif
