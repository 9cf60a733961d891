#!/usr/bin/env bash
# Builds each release's examples and its tests of the public API against today's code,
# and runs them. They come from git history, and become a module of their own under
# out/releases/, so Go keeps them from today's internal packages.
#
# Usage: build/releases.sh [--if-history]
# Without the history it fails. With --if-history it only says that nothing was checked.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"

releases=(269335c 3825e1b)
module=github.com/pthreadpool/pthreadpool
left_out=build/releases/left-out.txt

case ${1:-} in
'') status_without_history=1 ;;
--if-history) status_without_history=0 ;;
*) echo "usage: build/releases.sh [--if-history]" >&2 && exit 2 ;;
esac

for release in "${releases[@]}"; do
	if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
		echo "The releases were NOT checked: this copy lacks the git history (commit $release), as a module zip or a shallow clone does."
		echo "Use a full clone, or run: git fetch --unshallow"
		exit "$status_without_history"
	fi
done

source build/counting.sh
unset PTHREADPOOL_ENGINE
export GOWORK=off

fail() {
	echo "FAIL $*"
	exit 1
}

# check_left_out fails unless each listed test is in its release and stands under a
# reason, and each correction is in the upgrade table.
check_left_out() {
	local first rest has_reason=false definitions call
	while read -r first rest; do
		case $first in
		'#'*) ;;
		'') has_reason=false ;;
		unpromised:) has_reason=true ;;
		corrected:)
			has_reason=true
			call=${rest%%: *}
			grep -qF "| $call |" docs/development.md || fail "$left_out: the upgrade table of docs/development.md has no row for $call"
			;;
		*)
			[[ " ${releases[*]} " == *" $first "* ]] || fail "$left_out: $first is neither a release nor a kind of reason"
			$has_reason || fail "$left_out: $rest has no reason above it"
			# go test skips by name alone, so a name that two packages share would hide both tests.
			definitions=$(git grep -hF "func $rest(" "$first" -- '*_test.go' | wc -l || true)
			[ "$definitions" -eq 1 ] || fail "$left_out: release $first has $definitions tests named $rest, not one"
			;;
		esac
	done <"$left_out"
}

# files_of RELEASE prints the files to take from it.
files_of() {
	local wanted=(
		'^examples/'
		'^(cpthreadpool/(legacyabi/)?|inference/|internal/clib/)?([^/]*_test\.go$|testdata/)'
		'^internal/(integration|stress)/'
		# The tests' helpers. They use osthread only to ask the system about its CPUs.
		'^(internal/(testenv|testc|osthread)|cpthreadpool/legacyabi/internal)/'
		# Some tests follow the instructions in these, or compare them with the examples.
		'^(doc\.go|cpthreadpool/legacyabi/doc\.go|docs/porting\.md)$'
		'^go\.(mod|sum)$'
	)
	# These are compiled into the package that they test, or test an internal package.
	local unwanted='/(export|handles)_test\.go$|^internal/osthread/.*_test\.go$'
	git ls-tree -r --name-only "$1" | grep -E "$(IFS='|' && echo "${wanted[*]}")" | grep -vE "$unwanted"
}

# make_module RELEASE DIRECTORY
make_module() {
	local release=$1 directory=$2 outside=example.com/$1/pthreadpool
	mkdir -p "$directory"/internal/clib
	files_of "$release" | xargs git archive "$release" | tar -x -C "$directory"
	cp build/releases/testdata/clib/* "$directory"/internal/clib
	# The release's C finds the headers by a relative path, and must get today's.
	cp cpthreadpool/legacyabi/*.h "$directory"/cpthreadpool/legacyabi
	(
		cd "$directory"
		# Without the ceiling, git would look for the patch's files at the top of the checkout.
		GIT_CEILING_DIRECTORIES=${directory%/*} git apply --unidiff-zero "$root/build/releases/$release.patch"
		# Imports of the helpers now name the outside module. Those of public packages stay.
		find . -name '*.go' -exec sed -i -E "s#^(	|import )\"$module/(examples|internal|cpthreadpool/legacyabi/internal)/#\1\"$outside/\2/#" {} +
		go mod edit -module "$outside" -require "$module@v0.0.0" -replace "$module=$root"
		cat "$root/go.sum" >>go.sum
		go mod tidy
	)
}

# run_examples runs each example program to its end. The service never ends, so it is
# left to its tests, which serve requests.
run_examples() {
	local example
	for example in examples/*/; do
		[ -f "$example/main.go" ] && [ "$example" != examples/service/ ] || continue
		if timeout 2m go run -tags "$(xnnpack_tag)" "./$example" >"$scratch/example.log" 2>&1; then
			echo "ok  	go run ./$example"
			echo 1 0 0 >>"$scratch/counts"
		else
			cat "$scratch/example.log"
			echo "FAIL	go run ./$example"
			echo 0 1 0 >>"$scratch/counts"
		fi
	done
}

[ "$(go env GOOS) $(go env CGO_ENABLED)" = "linux 1" ] || fail "the releases' tests need Linux and cgo"
check_left_out
use_best_library
[ -n "$(xnnpack_tag)" ] || echo "The XNNPACK examples are left out: they need libxnnpack-dev."

# A fixed path lets Go reuse its build cache. That cache does not notice a change to a header
# outside the package that includes it, so the headers' checksum is part of the path.
modules=$out/releases/$(cat cpthreadpool/legacyabi/*.h | cksum | cut -d' ' -f1)
rm -rf "$out/releases"

for release in "${releases[@]}"; do
	skipped=$(awk -v release="$release" '$1 == release { print $2 }' "$left_out")
	step "release $release, without the $(wc -w <<<"$skipped") tests in $left_out"
	make_module "$release" "$modules/$release"
	(
		cd "$modules/$release"
		PTHREADPOOL_TEST_CHECKOUT=$root counted_go_test -skip "^($(paste -sd'|' <<<"$skipped"))\$" ./...
		run_examples
	)
done
