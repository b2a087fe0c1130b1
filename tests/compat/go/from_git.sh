#!/bin/sh
# Fetches each Go module with `go get` from a git repository that has no tags, into a program that
# has no replace directive.
set -eu

top=$(cd "$(dirname "$0")/../../.." && pwd)
binding=github.com/specdrift/specdrift/adapters/go
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The other modules come from the usual cache if they are in it. Ours must not end up there.
GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
export GOPROXY GOMODCACHE="$work/modules" GOPRIVATE=github.com/specdrift GOSUMDB=off
export GOWORK=off GOFLAGS='-modcacherw -buildvcs=false' CGO_ENABLED=0

# git takes the repository's address for a folder here, and may use no network.
export GIT_CONFIG_GLOBAL="$work/gitconfig" GIT_CONFIG_NOSYSTEM=1 GIT_ALLOW_PROTOCOL=file
git config --global "url.file://$work/repository.insteadOf" https://github.com/specdrift/specdrift
git config --global user.name test
git config --global user.email test@example.com
git init --quiet --initial-branch=main "$work/repository"
mkdir "$work/repository/adapters"
cp -R "$top/adapters/go" "$work/repository/adapters"
git -C "$work/repository" add .
git -C "$work/repository" commit --quiet --message=Everything

# Makes a program that imports the package, and loads all that it depends on.
fetch() {
    cd "$(mktemp -d "$work/program.XXXXXX")"
    printf 'module example.com/program\n\ngo 1.22\n' >go.mod
    printf 'package main\n\nimport _ "%s"\n\nfunc main() {}\n' "$1" >main.go
    go get "$1@$2" >log 2>&1 || { cat log >&2; exit 1; }
    go list -deps . | grep -qx "$binding/internal/wasm"
    test "$(go list -m -f '{{.GoVersion}}')" = 1.22
    echo "ok: go get $1@$2"
}

fetch "$binding" latest
fetch "$binding/fixtures" main
for version in latest main; do
    fetch "$binding/controller" "$version"
    test "$(go list -m -f '{{.Version}}' sigs.k8s.io/controller-runtime)" = v0.16.1
done
