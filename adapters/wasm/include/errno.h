/* The part of <errno.h> that the detector uses. An instance runs one call at a time. */
#ifndef SPECDRIFT_WASM_ERRNO_H
#define SPECDRIFT_WASM_ERRNO_H

#define ERANGE 34

extern int errno;

#endif
