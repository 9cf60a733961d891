# shellcheck shell=bash
# Paths and functions that the scripts in this directory share. Each of them sources this file.
# shellcheck disable=SC2034 # the variables are for those scripts

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
unpacked=$root/third_party/pthreadpool

# The Debian releases whose C library we test, best first. Forky has the Google fork.
suites=(forky trixie bookworm)
out=$root/out
tools=${XDG_CACHE_HOME:-$HOME/.cache}/pthreadpool-go

# library_of SUITE [ARCHITECTURE] prints the path of an unpacked library, if any.
library_of() {
	local architecture=${2:-$(dpkg --print-architecture 2>/dev/null || true)}
	compgen -G "$unpacked/$architecture/$1/usr/lib/*/libpthreadpool.so.0" || true
}

# use_library PATH makes both this module and C libraries such as XNNPACK load that file. A pool
# that one copy of the library made would crash another.
use_library() {
	export PTHREADPOOL_LIBRARY=$1 LD_LIBRARY_PATH=${1%/*}${given_library_path:+:$given_library_path}
}
given_library_path=${LD_LIBRARY_PATH:-}

# libraries prints the paths of the C libraries to run on, best first: the one that
# PTHREADPOOL_LIBRARY names, or else all that build/deps.sh unpacked, or else the system's.
# It prints nothing if the native engine cannot run.
libraries() {
	local suite found=
	[ "$(go env CGO_ENABLED)" = 1 ] || return 0
	if [ -z "${PTHREADPOOL_LIBRARY:-}" ]; then
		found=$(for suite in "${suites[@]}"; do library_of "$suite"; done)
	fi
	if [ -n "$found" ]; then
		echo "$found"
	else
		(cd "$root" && go run ./build/whichlibrary)
	fi
}

say_no_library() {
	echo "No C library: install libpthreadpool0 (Debian, Ubuntu) or pthreadpool (Fedora), and a C compiler. The Go engine runs instead."
}

# use_best_library chooses the library for a target that runs on only one.
use_best_library() {
	local found
	found=$(libraries)
	if [ -n "$found" ]; then use_library "${found%%$'\n'*}"; else say_no_library; fi
}

# xnnpack_tag prints the build tag of the XNNPACK example if that can be built.
xnnpack_tag() {
	if [ "$(go env CGO_ENABLED)" = 1 ] && echo '#include <xnnpack.h>' | $(go env CC) -E - >/dev/null 2>&1; then
		echo xnnpack
	fi
}

# simd_experiment prints the GOEXPERIMENT of the examples' vector kernels, if this Go can build them.
simd_experiment() {
	case $(go env GOVERSION GOARCH | xargs) in go1.26*amd64) echo simd ;; esac
}

step() { printf '\n== %s\n' "$*"; }
