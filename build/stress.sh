#!/usr/bin/env bash
# Usage: build/stress.sh LOOPS SEED [INPUTS FOR EACH FUZZER]
# Shares the loops among the C libraries, then fuzzes, then runs our C under AddressSanitizer.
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
# A count, not a duration: Go 1.26 can report the end of a duration as a failure,
# "context deadline exceeded", even for an empty target.
fuzz() { go test -run '^$' -fuzztime "${fuzz_inputs}x" -fuzz "$@"; }
fuzz FuzzTiles ./internal/shape
fuzz FuzzParseAffinity ./internal/osthread
fuzz FuzzFor .

if [ -n "$found" ]; then
	step "AddressSanitizer"
	# In GOFLAGS, so that it reaches the programs that tests build.
	export GOFLAGS="${GOFLAGS:-} -asan"
	# With -asan, the compiler moves the arguments of each cgo call to the heap.
	go test -count=1 -timeout=5m -skip AllocatesNothing ./cpthreadpool/... ./internal/stress
	go test -count=1 -timeout=5m -run 'Lend|Lent|Wrap|CLibrary|CThreads|CLoop|Handle|Borrower|FromC|Init' ./internal/integration
fi
