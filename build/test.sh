#!/usr/bin/env bash
# Runs the short tests twice: with -race on the best C library, and without cgo. With "rest",
# it runs the builds that make test-all adds instead.
# With PTHREADPOOL_TEST_NATIVE set, having no C library is a failure.
#
# Usage: build/test.sh [rest]
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
source build/counting.sh
unset PTHREADPOOL_ENGINE
# The race detector would otherwise sleep for a second as each package's tests exit.
export GORACE="atexit_sleep_ms=0 ${GORACE:-}"

# run TITLE ARGUMENT... prints the title, and runs go test with the arguments.
run() {
	step "$1"
	shift
	counted_go_test "$@"
}

# on LIBRARY COMMAND... runs the command with that C library, or with none if LIBRARY is
# empty. The command finds the library's name, for its title, in $name.
on() (
	if [ -n "$1" ]; then
		use_library "$1"
		export PTHREADPOOL_TEST_NATIVE=1
	fi
	name=${1#"$root"/}
	name=${name:-no C library}
	"${@:2}"
)

# The slowest package is named first, so that it is not left running alone at the end.
packages=(./internal/integration ./...)

# The builds. Each takes further arguments for go test.
plain() { run "$name" "$@"; }
race() { [ "$(go env CGO_ENABLED)" = 0 ] || run "-race, $name" -short -race "$@"; }
cgocheck() { GOEXPERIMENT=cgocheck2 run "cgocheck2, $name" -short "$@"; }
vectors() { [ -z "$(simd_experiment)" ] || GOEXPERIMENT=simd run "archsimd, -race, $name" -race "$@"; }
benchmark() { cd bench && run "the benchmark's own tests, $name" ./...; }

# make test skips these slow tests in its run with -race, and "rest" makes up for that. Most of
# them build a program.
slow='^Test(Caffe2sCastLinks|UnportedC|EachWayToLink|EachBuildOfTheLibrary|AStaticallyLinkedCopy|ManyCallersNeedFewThreads)'
slow_packages=(./cpthreadpool/legacyabi ./internal/clib/... ./internal/integration)
# Only these packages test code that differs between the libraries, so only they run on the older ones.
library_packages=(./internal/integration ./cpthreadpool/... ./internal/clib/... ./internal/stress)
# These of their tests take long and do not depend on the library.
same_on_any_library='^Test(MoreThanFourBillionTiles|AnotherModuleFindsTheHeaders|Caffe2sCastLinks|EachBuildOfTheLibrary)'

found=$(libraries)
best=${found%%$'\n'*}
if [ -z "$found" ]; then
	say_no_library
	[ -z "${PTHREADPOOL_TEST_NATIVE:-}" ] || exit 1
fi
[ -n "$(xnnpack_tag)" ] || echo "The XNNPACK example is left out: it needs libxnnpack-dev."

case ${1:-} in
'')
	on "$best" race -skip "$slow" "${packages[@]}"
	PTHREADPOOL_TEST_NATIVE='' CGO_ENABLED=0 run "without cgo" -short "${packages[@]}"
	;;
rest)
	while read -r library; do
		if [ "$library" = "$best" ]; then
			on "$library" plain "${packages[@]}"
			on "$library" race -run "$slow" "${slow_packages[@]}"
			[ -z "$library" ] || on "$library" cgocheck -skip "$slow" "${library_packages[@]}" ./examples/porting ./examples/service
		else
			on "$library" plain -short -skip "$same_on_any_library" "${library_packages[@]}"
		fi
	done <<<"$found"
	on "$best" vectors -run '^Test(AVector|SGEMM|Pooling|ReLU|Softmax|Classifier)' ./examples/nnpack/... ./pooltest
	on "$best" benchmark
	build/installs.sh quick
	;;
*) echo "usage: build/test.sh [rest]" >&2 && exit 2 ;;
esac
