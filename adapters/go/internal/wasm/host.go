package wasm

// This file has the functions that the module imports. adapters/wasm/include/host.h describes them.

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"strconv"
	"time"
)

const (
	pageSize  = 64 << 10
	maxMemory = 512 << 20
)

var hashSeed = maphash.MakeSeed()

// An unwinding is the panic that stands for longjmp(). It holds the address of the jmp_buf.
type unwinding int32

func (m *Module) _host_try(escape, job, pool, context int32) {
	stack := m.___stack_pointer
	defer func() {
		if cause := recover(); cause != nil && cause != unwinding(escape) {
			panic(cause)
		}
		m.___stack_pointer = stack
	}()
	m.Xrun_job(job, pool, context)
}

func (m *Module) _host_unwind(escape int32) {
	panic(unwinding(escape))
}

func (m *Module) _host_grow(used, more int32) int32 {
	needed := uint64(uint32(used)) + uint64(uint32(more))
	if needed > maxMemory {
		panic(fmt.Errorf("the work needs more than the limit of %d MiB", maxMemory>>20))
	}
	if needed > uint64(len(m.memory)) {
		// Each step copies the memory, so it leaves half as much again to spare.
		larger := make([]byte, min((needed*3/2/pageSize+1)*pageSize, maxMemory))
		copy(larger, m.memory)
		m.memory = larger
	}
	return int32(len(m.memory))
}

func (m *Module) _host_abandon(reason int32) {
	panic(errors.New(string(m.Text(reason))))
}

func (m *Module) _host_hash(address, length int32) int32 {
	return int32(maphash.Bytes(hashSeed, m.Bytes(address, length)))
}

func (m *Module) _host_time() int64 {
	return time.Now().Unix()
}

func (m *Module) _host_parse_real(text, length int32) float64 {
	number, err := strconv.ParseFloat(string(m.Bytes(text, length)), 64)
	if err != nil && !math.IsInf(number, 0) {
		panic(err)
	}
	return number
}

func (m *Module) _host_print_real(buffer, size int32, number float64, letter, precision int32) int32 {
	text := strconv.FormatFloat(number, byte(letter), int(precision), 64)
	copy(m.Bytes(buffer, size), text)
	return int32(len(text))
}

func (m *Module) _host_memcmp(a, b, length int32) int32 {
	return int32(bytes.Compare(m.Bytes(a, length), m.Bytes(b, length)))
}

func (m *Module) _host_memmem(address, length, part, size int32) int32 {
	offset := bytes.Index(m.Bytes(address, length), m.Bytes(part, size))
	if offset < 0 {
		return 0
	}
	return address + int32(offset)
}

func (m *Module) _host_strlen(text int32) int32 {
	return int32(len(m.Text(text)))
}
