#!/usr/bin/env bash
# Runs the tests on other platforms, or only compiles them.
# Usage: build/platforms.sh [arm64 | arm | 386 | musl | riscv64 | ppc64le | s390x | mips64le | compile | windows]...
# Set SUITES, for example to "forky bookworm", to run on only those Debian releases' C libraries.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
unset PTHREADPOOL_ENGINE
read -ra suites <<<"${SUITES:-${suites[*]}}"

need() {
	command -v "$1" >/dev/null || { echo "$1 is missing: install $2" >&2; exit 1; }
}

# run_tests [FLAG...] names only the packages that have tests, to keep the output short.
run_tests() {
	# shellcheck disable=SC2046 # one word a package
	PTHREADPOOL_TEST_NATIVE=1 go test -count=1 -timeout=10m -short -vet=off "$@" \
		$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...)
}

# foreign GOARCH DEBIAN-ARCHITECTURE TRIPLET RUNNER cross-compiles the tests, and runs them on each
# C library. RUNNER is the emulator or loader that starts a program of that architecture.
foreign() {
	need "$3-gcc" "gcc-$3 and libc6-dev-$2-cross"
	build/deps.sh "$2"
	export GOARCH=$1 CC=$3-gcc CGO_ENABLED=1 PTHREADPOOL_TEST_EXEC=$4
	for suite in "${suites[@]}"; do
		step "linux/$1, $suite"
		use_library "$(library_of "$suite" "$2")"
		run_tests -exec "$PTHREADPOOL_TEST_EXEC"
	done
}

platform() {
	case $1 in
	arm64)
		need qemu-aarch64 qemu-user
		foreign arm64 arm64 aarch64-linux-gnu "qemu-aarch64 -L /usr/aarch64-linux-gnu"
		;;
	arm)
		need qemu-arm qemu-user
		for core in arm926 pxa270; do # with and without a floating-point unit
			step "linux/arm, softfloat, on $core"
			CGO_ENABLED=0 GOARCH=arm GOARM=5 go test -count=1 -exec "qemu-arm -cpu $core" ./internal/cpu
		done
		GOARM=7 foreign arm armhf arm-linux-gnueabihf "qemu-arm -L /usr/arm-linux-gnueabihf"
		;;
	386)
		# This runs directly on an x86 kernel, since Go's runtime crashes at start under Debian 12's qemu-i386.
		foreign 386 i386 i686-linux-gnu "/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib"
		;;
	musl)
		need musl-gcc musl-tools
		step "linux/amd64 with musl"
		export CC=musl-gcc
		(
			use_best_library # it was built for glibc, but musl's loader supplies the functions that it needs
			run_tests
		)
		step "linux/amd64 with musl, static"
		PTHREADPOOL_TEST_NATIVE='' go test -count=1 -timeout=3m -short -vet=off -ldflags '-linkmode=external -extldflags=-static' ./...
		;;
	riscv64 | ppc64le | s390x | mips64le)
		# These test how internal/marks identifies a goroutine: with assembly on the first three,
		# and on mips64le with the fallback, which reads a stack trace.
		emulator=qemu-${1/mips64le/mips64el}
		need "$emulator" qemu-user
		step "linux/$1 without cgo"
		export CGO_ENABLED=0 GOARCH=$1 PTHREADPOOL_TEST_EXEC=$emulator
		go test -count=1 -short -vet=off -exec "$emulator" ./internal/marks ./internal/sched
		# The fallback allocates in each loop, and under the emulator a deep recursion takes minutes.
		[ "$1" != mips64le ] || skip='Allocate|RangeHasTheRules|NestedDo'
		go test -count=1 -short -vet=off -exec "$emulator" -run 'Legacy|Nested|Range' -skip "${skip:-}" .
		;;
	compile)
		for target in ${COMPILE_FOR:-darwin/arm64 darwin/amd64 windows/amd64 linux/arm64 linux/arm linux/386}; do
			step "$target without cgo: compile only"
			CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go vet ./...
		done
		;;
	windows)
		need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
		need wine "wine and wine64"
		export GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc
		for cgo in 0 1; do
			step "windows/amd64 under Wine, CGO_ENABLED=$cgo"
			# The skipped test needs the go command, which this Windows lacks.
			CGO_ENABLED=$cgo PTHREADPOOL_TEST_NATIVE='' build/wine.sh go test -count=1 -timeout=3m -short -skip TestGoStillReportsADeadlock -exec wine ./...
		done
		;;
	*) echo "no platform is named $1" >&2 && exit 2 ;;
	esac
}

[ $# -gt 0 ] || set -- compile windows musl 386 arm64 arm riscv64 ppc64le s390x mips64le
for name; do (platform "$name"); done
