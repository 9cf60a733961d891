#!/usr/bin/env bash
# Builds the peers that this machine can, and runs the benchmark with the given flags.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root/bench"
mkdir -p "$out"
use_best_library

# A peer that does not build is named by the benchmark, and its log says why.
peer() {
	local program=$out/$1
	shift
	if [ ! "$program" -nt peers/peer.cc ] || [ ! "$program" -nt peers/runtimes.h ]; then
		rm -f "$program"
		${CXX:-g++} -std=c++17 -O2 -Wall -Wextra -o "$program" peers/peer.cc "$@" 2>"$program.log" || true
	fi
}
echo "Building the contenders"
{
	peer c-serial
	peer c-pthreadpool -DPTHREADPOOL -ldl
	peer c-openmp -DOPENMP -fopenmp
	peer c-tbb -DTBB -ltbb
} &
go build -tags "$(xnnpack_tag)" -o "$out/bench" .
wait
exec "$out/bench" -out "$out" -bookworm "$(library_of bookworm)" -fork "$(library_of forky)" "$@"
