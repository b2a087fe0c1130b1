#!/bin/sh
# Builds base/main.go as a module of its own outside the checkout: plain and vendored, both without
# cgo. Each must print base/expected.txt.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
top=$here/../../..
binding=github.com/specdrift/specdrift/adapters/go
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$here/from_git.sh"

# Nothing may be fetched. With -trimpath, the build cache outlives $work.
export GOPROXY=off GOWORK=off GOFLAGS='-trimpath -buildvcs=false' CGO_ENABLED=0

expect_output() {
    what=$1
    shift
    "$@" >"$work/output"
    diff -u "$here/base/expected.txt" "$work/output"
    echo "ok: $what"
}

# A download holds the module's own files, and nothing from the folders above it.
mkdir "$work/binding" "$work/program" "$work/image"
find "$top/adapters/go" -maxdepth 1 -type f -exec cp {} "$work/binding" \;
cp -R "$top/adapters/go/internal" "$work/binding"
cd "$work/program"
cp "$here/base/main.go" .
go mod init example.com/program 2>/dev/null
go mod edit -require "$binding@v1.0.0" -replace "$binding=../binding"

test "$(go list -m all | wc -l)" -eq 2 || { echo 'The base module has dependencies.' >&2; exit 1; }
go build -o plain .
expect_output plain ./plain

go mod vendor
rm -r "$work/binding"
cmp "$top/LICENSE" "vendor/$binding/LICENSE"
go build -mod=vendor -o vendored .
expect_output vendored ./vendored

readelf --program-headers --dynamic plain >"$work/headers"
if grep -E 'INTERP|NEEDED' "$work/headers"; then
    echo 'The program is not static.' >&2
    exit 1
fi

cp plain "$work/image/operator"
if chroot / true 2>/dev/null; then
    expect_output 'in an empty root' chroot "$work/image" /operator
else
    echo 'skipped: an empty root, since chroot is not permitted'
fi
