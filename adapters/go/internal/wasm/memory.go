// Package wasm is the detector, compiled from C to WebAssembly and translated into Go.
// `make go-sync` writes generated.go, and the other files supply what it calls.
package wasm

import "bytes"

// Bytes gives a part of the module's memory. It is valid until the next call into the module.
func (m *Module) Bytes(address, length int32) []byte {
	return m.memory[uint32(address):][:uint32(length)]
}

// Text does the same for a C string, without its NUL.
func (m *Module) Text(address int32) []byte {
	rest := m.memory[uint32(address):]
	return rest[:bytes.IndexByte(rest, 0)]
}

// Size is the size of the module's memory in bytes. It never shrinks.
func (m *Module) Size() int {
	return len(m.memory)
}
