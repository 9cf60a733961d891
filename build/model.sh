#!/usr/bin/env bash
# Checks the Promela models with Spin, exhaustively, and then checks that each
# fails once a guard is removed. With "quick", it leaves out the largest searches.
set -euo pipefail
source "$(dirname "$0")/common.sh"
command -v spin >/dev/null || { echo "make model needs Spin: install the package spin" >&2; exit 1; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# check holds|fails MODEL [DEFINE...]
check() {
	local want=$1 model=$2 got
	shift 2
	spin "${@/#/-D}" -a "$root/internal/sched/$model.pml"
	cc "$([ "$want" = holds ] && echo -O1 || echo -O0)" -w -DSAFETY -DCOLLAPSE -DMEMLIM=16000 -o pan pan.c
	./pan -m100000 >log || true
	if grep -qE 'pan:[0-9]+: (assertion violated|invalid end state)' log; then
		got=fails
	elif grep -q 'errors: 0' log && ! grep -qE 'depth too small|not completed|MEMLIM' log; then
		got=holds
	else
		got=unfinished
	fi
	echo "$model.pml $*: $got; $(grep -oE '[0-9.e+]+ states, stored|assertion violated.*\(at|invalid end state \(at' log | sed 's/ (at//' | paste -sd ';')"
	[ "$got" = "$want" ] || { cat log; exit 1; }
}

check holds loop REUSE
check holds shift
if [ "${1:-}" != quick ]; then
	check holds loop WIDE
	check holds loop OFFER
	check holds loop OFFER CLOSE_EARLY
fi
check fails loop REUSE WITHOUT_TICKET_CHECK_WHEN_SEATED
check fails loop OFFER WITHOUT_SECOND_CLOSE
check fails loop REUSE WITHOUT_CALLERS_SECOND_LOOK
check fails loop REUSE WITHOUT_WORKERS_SECOND_LOOK
check fails loop WIDE WITHOUT_WAKE_TREE
check fails loop WIDE WITHOUT_LOOK_AFTER_LEAVING
check fails shift WITHOUT_LOOK_AT_RELEASE
check fails shift WITHOUT_WAIT_IN_BORROW
check fails shift WITHOUT_WAIT_FOR_LOANS
