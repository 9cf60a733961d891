#!/usr/bin/env bash
# Runs the tests on every C library that can be had, and without one. With
# PTHREADPOOL_TEST_NATIVE set, having none is a failure.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
unset PTHREADPOOL_ENGINE

run() { test_packages "$(xnnpack_tag)" "$@"; }

found=$(libraries)
if [ -z "$found" ]; then
	say_no_library
	[ -z "${PTHREADPOOL_TEST_NATIVE:-}" ] || exit 1
	step "Go engine"
	run
	if [ "$(go env CGO_ENABLED)" = 1 ]; then run -short -race; fi
fi
[ -n "$(xnnpack_tag)" ] || echo "The XNNPACK example is left out: it needs libxnnpack-dev."

while read -r library; do
	[ -n "$library" ] || continue
	(
		use_library "$library"
		export PTHREADPOOL_TEST_NATIVE=1
		step "${library#"$root"/}"
		run
		step "the same with -race"
		run -short -race
		step "the same with cgocheck2"
		GOEXPERIMENT=cgocheck2 run -short
	)
done <<<"$found"

step "without cgo"
(
	unset PTHREADPOOL_TEST_NATIVE
	export CGO_ENABLED=0
	test_packages "" -short
)

step "the benchmark's own tests"
(use_best_library && cd bench && go test -count=1 -timeout=5m .)

build/installs.sh quick
