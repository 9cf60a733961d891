# shellcheck shell=bash
# Sourced, after common.sh, by the scripts that count tests. It makes the directory
# $scratch, and has the script end with the line "N passed, N failed", however it ends.

scratch=$(mktemp -d)
touch "$scratch/counts"

print_counts_and_exit() {
	# A script that stopped early counts as one failure.
	[ $? = 0 ] || echo 0 1 0 >>"$scratch/counts"
	local passed failed skipped
	read -r passed failed skipped < <(awk '{ p += $1; f += $2; s += $3 } END { print p + 0, f + 0, s + 0 }' "$scratch/counts")
	rm -rf "$scratch"
	printf '\n%d skipped\n%d passed, %d failed\n' "$skipped" "$passed" "$failed"
	exit $((failed > 0))
}
trap print_counts_and_exit EXIT
trap 'exit 1' INT TERM

# shellcheck disable=SC2154 # common.sh sets root
(cd "$root" && CGO_ENABLED=0 go build -o "$scratch/tally" ./build/tally)

# counted_go_test ARGUMENT... runs go test and adds its results to the counts. It succeeds
# even if tests fail, so that the script goes on. Vetting is left to make lint.
counted_go_test() {
	"$scratch/tally" "$scratch/counts" go test -json -vet=off -count=1 -timeout=5m -tags "$(xnnpack_tag)" "$@"
}
