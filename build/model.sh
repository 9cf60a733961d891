#!/usr/bin/env bash
# Checks the Promela models with Spin, exhaustively. A guard is a step of a protocol that is
# marked HAS(name) in its model. The script also checks that a model fails without any one of
# its guards, which shows that the guard is needed and that the model can find the error.
# With "quick", it leaves out the largest searches.
set -euo pipefail
source "$(dirname "$0")/common.sh"
case ${1:-} in
'' | quick) ;;
*) echo "usage: build/model.sh [quick]" >&2; exit 2 ;;
esac
command -v spin >/dev/null || { echo "make model needs Spin: install the package spin" >&2; exit 1; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export root scratch

# check MODEL GUARD [DEFINE...] removes GUARD from the model, and expects Spin to find an error.
# If GUARD is "nothing", the model is whole, and Spin must finish its search and find none.
check() {
	local model=$1 guard=$2 want=fails optimise=-O0 got=unfinished
	shift 2
	[ "$guard" != nothing ] || want=holds optimise=-O1
	cd "$(mktemp -d -p "$scratch")"
	spin -DWITHOUT="$guard" "${@/#/-D}" -a "$root/internal/$model.pml"
	cc "$optimise" -w -DSAFETY -DNOFAIR -DMEMLIM=1800 -o pan pan.c
	./pan -m1000000 -w22 >log || true
	if grep -qE 'pan:[0-9]+: (assertion violated|invalid end state)' log && ! grep -q 'invalid array index' log; then
		got=fails
	elif grep -q 'errors: 0' log && ! grep -qE 'depth too small|not completed|MEMLIM' log; then
		got=holds
	fi
	echo "$model.pml${*:+ $*}, without $guard: $got; $(grep -oE '[0-9.e+]+ states, stored|(assertion violated|invalid end state) ' log | paste -sd ';')"
	[ "$got" = "$want" ] || { cat log; return 1; }
}
export -f check

# with_guards MODEL [DEFINE...] prints arguments for check: a line for the whole model, and a line
# for each of its guards.
with_guards() {
	local model=$1 guard
	shift
	for guard in nothing $(grep -oE 'HAS\(\w+\)' "$root/internal/$model.pml" | tr '()' '  ' | awk '$2 != "guard" && $2 != "name" && !seen[$2]++ { print $2 }'); do
		echo "$model" "$guard" "$@"
	done
}

{
	if [ "${1:-}" != quick ]; then
		echo sched/workers nothing WORKERS=3 CAPACITY0=3 CAPACITY1=1 REUSE=false
		echo sched/loop nothing SHARE0=2 SHARE1=2 SHARE2=3
		echo sched/queue nothing FIRST_PLACES=3
		echo lease/lease nothing WRAPPED=false CLOSE_EARLY=true
		echo lease/lease nothing WRAPPED=true CLOSE_EARLY=true
		echo lease/lease nothing WRAPPED=true CLOSE_EARLY=false
	fi
	with_guards lease/lease WRAPPED=false CLOSE_EARLY=false
	with_guards sched/inner
	with_guards sched/putoff
	with_guards sched/queue FIRST_PLACES=2
	with_guards sched/workers WORKERS=2 CAPACITY0=2 CAPACITY1=2 REUSE=true
	with_guards sched/loop SHARE0=1 SHARE1=1 SHARE2=3
} | xargs -P2 -L1 bash -euo pipefail -c 'check "$@"' check
