#!/usr/bin/env bash
# Usage: build/stress.sh LOOPS SEED [INPUTS FOR EACH FUZZER]
# Runs the stress test, with LOOPS divided among the C libraries. Then it runs the fuzzers, and
# then the tests of our C code under AddressSanitizer.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
loops=$1 seed=$2 fuzz_inputs=${3:-500000}
unset PTHREADPOOL_ENGINE

found=$(libraries)
[ -n "$found" ] || say_no_library
count=$(wc -l <<<"$found")
while read -r library; do
	(
		[ -z "$library" ] || use_library "$library"
		step "stress"
		go test -v -count=1 -timeout=0 ./internal/stress -args -loops $(((loops + count - 1) / count)) -seed "$seed"
	)
	seed=$((seed + 1))
done <<<"$found"

use_best_library
step "fuzzing"
# Fuzzing stops after a number of inputs, not after a time. Go 1.26 can report the end of the
# time as a failure, "context deadline exceeded", even for a fuzz test that does nothing.
fuzz() { go test -run '^$' -fuzztime "${fuzz_inputs}x" -fuzz "$@"; }
fuzz FuzzTiles ./internal/shape
fuzz FuzzParseAffinity ./internal/osthread
fuzz FuzzFor .

if [ -n "$found" ]; then
	step "AddressSanitizer"
	# The flag goes in GOFLAGS, so that it also reaches the programs that tests build.
	export GOFLAGS="${GOFLAGS:-} -asan"
	# With -asan, the compiler moves the arguments of each cgo call to the heap, so the tests
	# that nothing is allocated cannot pass. Nor does it allow every way of linking.
	go test -count=1 -timeout=5m -skip 'AllocatesNothing|TestEachWayToLink' ./cpthreadpool/... ./internal/stress
	go test -count=1 -timeout=5m -run 'Lend|Lent|Wrap|CLibrary|CThreads|CLoop|Handle|Borrower|FromC|Init' ./internal/integration
fi
