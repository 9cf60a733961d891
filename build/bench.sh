#!/usr/bin/env bash
# Builds the benchmark and the C and C++ programs that it compares with, and runs it with the
# given flags.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root/bench"
mkdir -p "$out"
use_best_library

# peer NAME FLAG... builds one of those programs, unless it is up to date. A failure is not fatal:
# the benchmark says which program is missing, and out/NAME.log says why.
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
# make bench is to take 90 s in all, so the time spent building is taken off.
exec "$out/bench" -time "$((90 - SECONDS))s" -out "$out" -bookworm "$(library_of bookworm)" -fork "$(library_of forky)" "$@"
