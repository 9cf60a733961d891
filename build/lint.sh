#!/usr/bin/env bash
# Lints the Go code, compiles the C code with warnings as errors, and compares the exported
# API with api.txt.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$root"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tag=$(xnnpack_tag)

lint_version=v2.15.0
linter=$tools/golangci-lint-$lint_version/golangci-lint
[ -x "$linter" ] || GOBIN=${linter%/*} go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$lint_version

for module in . bench; do
	step "go vet and golangci-lint in $module"
	(cd $module && go mod tidy -diff && go vet -tags "$tag" ./... && "$linter" run --build-tags "$tag" && CGO_ENABLED=0 "$linter" run)
done
"$linter" run ./internal/clib/loader/testdata/static ./cpthreadpool/legacyabi/testdata/{client,cxx} ./cpthreadpool/dropin/testdata/program
GOEXPERIMENT=$(simd_experiment) "$linter" run ./examples/nnpack/... ./pooltest

step "C with -Wall -Wextra -Werror"
strict=(-O2 -Wall -Wextra -Werror)
# CGO_CFLAGS also applies to Go's own C code, which has unused parameters. So go build checks
# the cgo preambles without that warning, and each C file is then compiled by itself with it.
for module in . bench; do
	(cd $module && CGO_CFLAGS="${strict[*]} -Wno-unused-parameter" go build -tags "$tag" -o /dev/null ./...)
done
go list -tags "$tag" -f '{{if .CFiles}}{{.Dir}}|{{join .CgoFiles " "}}|{{join .CFiles " "}}|{{join .CgoCFLAGS " "}}{{end}}' \
	./... ./internal/clib/loader/testdata/static ./cpthreadpool/legacyabi/testdata/client |
	while IFS='|' read -r dir go_files c_files flags; do
		cd "$dir"
		# shellcheck disable=SC2086 # lists of words
		go tool cgo -objdir "$scratch" -- $flags $go_files
		for file in $c_files; do
			# shellcheck disable=SC2086
			cc "${strict[@]}" $flags -I"$scratch" -I. -c -o /dev/null "$file"
		done
	done
cc "${strict[@]}" -DGOPOOL_LINK -c -o /dev/null internal/clib/loader/linked.c
legacy=(-Icpthreadpool/legacyabi -DUSE_INTERNAL_PTHREADPOOL_IMPL -Wpedantic -c -o /dev/null)
cc -std=c11 "${strict[@]}" "${legacy[@]}" cpthreadpool/legacyabi/testdata/module/kernels.c
for file in cpthreadpool/legacyabi/testdata/cxx/*.cc; do
	c++ -std=c++11 "${strict[@]}" "${legacy[@]}" "$file"
done
for runtime in SERIAL PTHREADPOOL OPENMP TBB; do
	c++ -std=c++17 "${strict[@]}" -fopenmp -D$runtime -c -o /dev/null bench/peers/peer.cc
done

step "the exported API"
{
	go run ./build/api . ./cpthreadpool ./cpthreadpool/dropin ./cpthreadpool/legacyabi ./inference ./pooltest ./profile
	sed -n 's/^\.PHONY: //p' Makefile | tr ' ' '\n' | sed 's/^/make /'
} | LC_ALL=C sort >"$scratch/api.txt"
gone=$(LC_ALL=C comm -23 api.txt "$scratch/api.txt")
new=$(LC_ALL=C comm -13 api.txt "$scratch/api.txt")
[ -z "$gone" ] || printf 'Removed or changed, which breaks programs:\n%s\n' "$gone"
[ -z "$new" ] || printf 'New; add these lines to api.txt, in order, if they are meant to stay for good:\n%s\n' "$new"
[ -z "$gone$new" ]
