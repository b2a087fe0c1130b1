/* The part of <math.h> that the detector uses. */
#ifndef SPECDRIFT_WASM_MATH_H
#define SPECDRIFT_WASM_MATH_H

#define isfinite(number) __builtin_isfinite(number)
#define isnan(number) __builtin_isnan(number)

#endif
