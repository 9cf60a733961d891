#!/usr/bin/env bash
# Runs the tests on other Linux platforms, and compiles for other systems.
# Usage: build/platforms.sh [arm64 | 386 | musl | compile | mingw]...
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
unset PTHREADPOOL_ENGINE

need() {
	command -v "$1" >/dev/null || { echo "$1 is missing: install $2" >&2; exit 1; }
}

run_tests() {
	local packages
	packages=$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...)
	# shellcheck disable=SC2086 # one word a package
	PTHREADPOOL_TEST_NATIVE=1 go test -count=1 -short -timeout=15m "$@" $packages
}

# emulated GOARCH DEBIAN-ARCHITECTURE TRIPLET QEMU
emulated() {
	need "$3-gcc" "gcc-$3 and libc6-dev-$2-cross"
	need "$4" qemu-user
	build/deps.sh "$2"
	export GOARCH=$1 CC=$3-gcc CGO_ENABLED=1 PTHREADPOOL_TEST_EXEC="$4 -L /usr/$3"
	for suite in "${suites[@]}"; do
		step "linux/$1 under $4, $suite"
		use_library "$(library_of "$suite" "$2")"
		run_tests -exec "$PTHREADPOOL_TEST_EXEC"
	done
}

platform() {
	case $1 in
	arm64) emulated arm64 arm64 aarch64-linux-gnu qemu-aarch64 ;;
	386) emulated 386 i386 i686-linux-gnu qemu-i386 ;;
	musl)
		need musl-gcc musl-tools
		step "linux/amd64 with musl"
		use_best_library # musl's loader stands in for glibc in it
		CC=musl-gcc run_tests
		;;
	compile)
		for target in darwin/arm64 darwin/amd64 windows/amd64 linux/arm64 linux/386; do
			step "$target without cgo: compile only"
			CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go vet ./...
		done
		;;
	mingw)
		need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
		step "windows/amd64 with mingw: compile only"
		export CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc
		go vet ./...
		go build ./...
		;;
	*) echo "no platform is named $1" >&2 && exit 2 ;;
	esac
}

[ $# -gt 0 ] || set -- compile mingw musl 386 arm64
for name; do (platform "$name"); done
