#!/usr/bin/env bash
# Builds the benchmark with a user's build of NNPACK, and times that library's layers.
#
# Usage: build/bench-nnpack.sh FOLDER [FLAG...]
set -euo pipefail
source "$(dirname "$0")/common.sh"
[ -d "$1" ] || { echo "NNPACK is '$1', but must name NNPACK's folder, with its build inside: make bench-nnpack NNPACK=folder" >&2; exit 2; }
folder=$(cd "$1" && pwd)
shift

# one NAME [FOLDER] prints the path of a file of that name in NNPACK's folder, or else in FOLDER.
one() {
	find "$folder/" "${@:2}" -name "$1" -print -quit | grep . || { echo "$folder has no $1: docs/porting.md says how to build NNPACK" >&2; exit 2; }
}
header=$(one nnpack.h)
archive=$(one libnnpack.a)
cpuinfo=$(one libcpuinfo.a)
pool_header=$(one pthreadpool.h /usr/include)

use_best_library
mkdir -p "$out"
cd "$root/bench"
# Go's build cache does not notice a changed archive, so the program is always linked again.
rm -f "$out/bench-nnpack"
GOEXPERIMENT=$(simd_experiment) CGO_CPPFLAGS="'-I${header%/*}' '-I${pool_header%/*}'" CGO_LDFLAGS="'$archive' '$cpuinfo' -lm" go build -tags nnpack -o "$out/bench-nnpack" .
exec "$out/bench-nnpack" -nnpack -out "$out" "$@"
