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
	if [ ! -e "$program" ] || [ -n "$(find peers contend/*.h -newer "$program")" ]; then
		rm -f "$program"
		${CXX:-g++} -std=c++17 -O2 -Wall -Wextra -o "$program" peers/peer.cc "$@" 2>"$program.log" || true
	fi
}
[ ! -t 2 ] || printf 'Building the contenders\r' >&2
{
	peer c-serial
	peer c-pthreadpool -DPTHREADPOOL -ldl
	peer c-openmp -DOPENMP -fopenmp
	peer c-tbb -DTBB -ltbb
} &
go build -tags "$(xnnpack_tag)" -o "$out/bench" .
wait
[ ! -t 2 ] || printf '\033[K' >&2
# The build counts towards make bench's 90 s.
exec "$out/bench" -time "$((90 - SECONDS))s" -out "$out" -bookworm "$(library_of bookworm)" -fork "$(library_of forky)" "$@"
