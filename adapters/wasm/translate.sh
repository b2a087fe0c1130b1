#!/bin/sh
# Prints the given WebAssembly module as Go, without the helper functions that wasm2go adds to it.
# Our own versions of those are in adapters/go/internal/wasm/instructions.go.
set -eu
export LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${GO:-go}" -C "$(dirname "$0")" tool wasm2go -pkg wasm -provided ../go/internal/wasm/host.go \
    <"$1" >"$work/whole"

# Only the helpers have names in lower case, and only they have compiler directives.
awk '/^\/\/go:/ { next }
    /^func [a-z]/ { in_helper = !/}$/; next }
    in_helper { in_helper = !/^}/; next }
    { print }' "$work/whole" >"$work/code"

# Go refuses an import that only the helpers used.
for package in encoding/binary math math/bits runtime; do
    if ! grep -v '^const data' "$work/code" | grep -q "\\b${package#*/}\\.[A-Z]"; then
        sed -i "\\|^\\t\"$package\"\$|d" "$work/code"
    fi
done
"${GOFMT:-gofmt}" "$work/code"
