#!/usr/bin/env bash
# Usage: build/test.sh [rest]
# Runs the tests with -race on the best C library, and without cgo. "rest" runs the
# remainder of the matrix. With PTHREADPOOL_TEST_NATIVE set, having no library is a failure.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
unset PTHREADPOOL_ENGINE
export GORACE="atexit_sleep_ms=0 ${GORACE:-}" # or each package would sleep for a second
scratch=$(mktemp -d)
touch "$scratch/counts"

# finish prints the last line, however the script ends.
finish() {
	[ $? = 0 ] || echo 0 1 0 >>"$scratch/counts"
	local passed failed skipped
	read -r passed failed skipped < <(awk '{ p += $1; f += $2; s += $3 } END { print p + 0, f + 0, s + 0 }' "$scratch/counts")
	rm -rf "$scratch"
	printf '\n%d skipped\n%d passed, %d failed\n' "$skipped" "$passed" "$failed"
	exit $((failed > 0))
}
trap finish EXIT
trap 'exit 1' INT TERM

# run TITLE ARGUMENT... is go test. Vetting is left to make lint.
run() {
	step "$1"
	shift
	"$scratch/tally" "$scratch/counts" go test -json -vet=off -count=1 -timeout=5m -tags "$(xnnpack_tag)" "$@"
}

# on LIBRARY COMMAND... takes an empty LIBRARY for none.
on() (
	if [ -n "$1" ]; then
		use_library "$1"
		export PTHREADPOOL_TEST_NATIVE=1
	fi
	name=${1#"$root"/}
	name=${name:-no C library}
	"${@:2}"
)

# The longest starts first, so that it does not end up running alone.
packages=(./internal/integration ./...)

plain() { run "$name" "$@"; }
race() { [ "$(go env CGO_ENABLED)" = 0 ] || run "-race, $name" -short -race "$@"; }
cgocheck() { GOEXPERIMENT=cgocheck2 run "cgocheck2, $name" -short "$@" "${packages[@]}"; }
benchmark() { cd bench && run "the benchmark's own tests, $name" ./...; }

# On the best library, these tests' run with -race is left to "rest". Most build a program.
slow='^Test(Caffe2sCastLinks|UnportedC|EachWayToLink|EachBuildOfTheLibrary|AStaticallyLinkedCopy|ManyCallersNeedFewThreads)'
slow_packages=(./cpthreadpool/legacyabi ./internal/clib ./internal/integration)
# These take long and test nothing of the C library, so one generation is enough.
same_on_any_library='^Test(MoreThanFourBillionTiles|AnotherModuleFindsTheHeaders|EveryKindOfFailureCounts)'
# These are slow, so older generations run them only in the plain build.
plain_on_older='^Test(EachBuildOfTheLibrary|EachWayToLink|Caffe2sCastLinks|TheGoleakRecipe|StartCallbacksPrecede|ManyLenders)'

CGO_ENABLED=0 go build -o "$scratch/tally" ./build/tally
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
			[ -z "$library" ] || on "$library" cgocheck
		else
			on "$library" plain -skip "$same_on_any_library" "${packages[@]}"
			on "$library" race -skip "$plain_on_older" "${packages[@]}"
			on "$library" cgocheck -skip "$plain_on_older"
		fi
	done <<<"$found"
	on "$best" benchmark
	build/installs.sh quick
	;;
*) echo "usage: build/test.sh [rest]" >&2 && exit 2 ;;
esac
