# shellcheck shell=bash
# Sourced by the scripts beside it.
# shellcheck disable=SC2034 # the variables are for those scripts

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
unpacked=$root/third_party/pthreadpool

# In order of preference: forky packages the Google fork.
suites=(forky trixie bookworm)
out=$root/out
tools=${XDG_CACHE_HOME:-$HOME/.cache}/pthreadpool-go

# library_of SUITE [ARCHITECTURE] prints the path of an unpacked library, if any.
library_of() {
	local architecture=${2:-$(dpkg --print-architecture 2>/dev/null || true)}
	compgen -G "$unpacked/$architecture/$1/usr/lib/*/libpthreadpool.so.0" || true
}

# use_library PATH makes it the one copy for us and for C libraries that need it.
use_library() {
	export PTHREADPOOL_LIBRARY=$1 LD_LIBRARY_PATH=${1%/*}${given_library_path:+:$given_library_path}
}
given_library_path=${LD_LIBRARY_PATH:-}

# libraries prints what to run on, best first: the user's choice, or else every
# unpacked generation, or else the system's library. It prints nothing if the
# native engine cannot run.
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

# use_best_library is for targets that run once.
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

step() { printf '\n== %s\n' "$*"; }
