/* The part of <time.h> that the detector uses. */
#ifndef SPECDRIFT_WASM_TIME_H
#define SPECDRIFT_WASM_TIME_H

#include "host.h"

/* The detector passes only NULL. */
#define time(unused) host_time()

#endif
