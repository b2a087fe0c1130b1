package wasm

// This file has the WebAssembly instructions that the generated code calls by name. Where
// WebAssembly traps, they panic. Its memory is little-endian whatever the machine is.

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// These keep a literal from being a constant, whose overflow Go would refuse to compile.
func i32(number int32) int32     { return number }
func i64(number int64) int64     { return number }
func f64(number float64) float64 { return number }

func i32_shl(number, count int32) int32   { return number << (count & 31) }
func i32_shr_s(number, count int32) int32 { return number >> (count & 31) }
func i32_shr_u(number, count int32) int32 { return int32(uint32(number) >> (count & 31)) }
func i64_shl(number, count int64) int64   { return number << (count & 63) }
func i64_shr_s(number, count int64) int64 { return number >> (count & 63) }
func i64_shr_u(number, count int64) int64 { return int64(uint64(number) >> (count & 63)) }

func i32_rotl(number, count int32) int32 {
	return int32(bits.RotateLeft32(uint32(number), int(count&31)))
}

func i64_rotl(number, count int64) int64 {
	return int64(bits.RotateLeft64(uint64(number), int(count&63)))
}

// The one quotient that overflows is undefined in C, so these need not trap on it.
func i32_div_s(dividend, divisor int32) int32 { return dividend / divisor }
func i64_div_s(dividend, divisor int64) int64 { return dividend / divisor }

// Go leaves the conversion of a number that is out of range to the machine.
func i64_trunc_sat_f64_s(number float64) int64 {
	if math.Abs(number) < 1<<63 {
		return int64(number)
	}
	if number > 0 {
		return math.MaxInt64
	}
	if number < 0 {
		return math.MinInt64
	}
	return 0
}

func i32_trunc_sat_f64_s(number float64) int32 {
	return int32(min(max(i64_trunc_sat_f64_s(number), math.MinInt32), math.MaxInt32))
}

// span is the given stretch of the memory. Stating its capacity saves the compiler some checks.
func span(memory []byte, start, length uint64) []byte {
	return memory[start : start+length : start+length]
}

func load16[A uint32 | uint64](memory []byte, at A) uint16 {
	return binary.LittleEndian.Uint16(span(memory, uint64(at), 2))
}

func load32[A uint32 | uint64](memory []byte, at A) uint32 {
	return binary.LittleEndian.Uint32(span(memory, uint64(at), 4))
}

func load64[A uint32 | uint64](memory []byte, at A) uint64 {
	return binary.LittleEndian.Uint64(span(memory, uint64(at), 8))
}

func store16[A uint32 | uint64](memory []byte, at A, value uint16) {
	binary.LittleEndian.PutUint16(span(memory, uint64(at), 2), value)
}

func store32[A uint32 | uint64](memory []byte, at A, value uint32) {
	binary.LittleEndian.PutUint32(span(memory, uint64(at), 4), value)
}

func store64[A uint32 | uint64](memory []byte, at A, value uint64) {
	binary.LittleEndian.PutUint64(span(memory, uint64(at), 8), value)
}

func memory_copy(memory []byte, to, from, length uint32) {
	copy(span(memory, uint64(to), uint64(length)), span(memory, uint64(from), uint64(length)))
}

func memory_zero(memory []byte, at, length uint32) {
	clear(span(memory, uint64(at), uint64(length)))
}

func memory_fill(memory []byte, at uint32, value int32, length uint32) {
	stretch := span(memory, uint64(at), uint64(length))
	for i := range stretch {
		stretch[i] = byte(value)
	}
}

// The memory grows only through the module's import, which keeps to the limit. -1 is a refusal.
func memory_grow(*[]byte, int64, int64) int64 { return -1 }

func memory_init(memory []byte, data string, to uint32, from, length int) {
	copy(span(memory, uint64(to), uint64(length)), data[from:from+length])
}

func table_init(table, elements []any, to int32, from, length int) {
	copy(table[to:][:length], elements[from:])
}
