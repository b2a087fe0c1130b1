/* What the module asks of Go. The other side is adapters/go/internal/wasm/host.go. */
#ifndef SPECDRIFT_WASM_HOST_H
#define SPECDRIFT_WASM_HOST_H

#include <stddef.h>
#include <stdint.h>

#define FROM_HOST(name) __attribute__((import_module("host"), import_name("host_" #name)))
#define FOR_HOST(name) __attribute__((export_name(#name)))

struct Pool;
typedef void (*HostJob)(struct Pool *pool, void *context);

/* Run a job until it returns, or until it calls host_unwind() with the same `escape`. */
FROM_HOST(try) void host_try(void *escape, HostJob job, struct Pool *pool, void *context);
FROM_HOST(unwind) _Noreturn void host_unwind(void *escape);

/* Make the memory reach `more` bytes past `used`, and give its size. At the limit the call ends. */
FROM_HOST(grow) size_t host_grow(size_t used, size_t more);

/* End the call with an error. The instance is not used again. */
FROM_HOST(abandon) _Noreturn void host_abandon(const char *reason);

/* A hash with a random seed, so that nobody can prepare keys that collide. */
FROM_HOST(hash) uint32_t host_hash(const char *bytes, size_t length);

/* The seconds since 1970. */
FROM_HOST(time) int64_t host_time(void);

/* The nearest double to a decimal number, or an infinity. */
FROM_HOST(parse_real) double host_parse_real(const char *text, size_t length);

/* Print as %e, %f or %g does, and give the whole length. What does not fit is left out. */
FROM_HOST(print_real)
size_t host_print_real(char *buffer, size_t size, double number, int letter, int precision);

#endif
