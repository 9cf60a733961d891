#!/usr/bin/env bash
# Runs the README's example from a module outside the checkout, installed in each
# way that users do. "quick" leaves out the ways that take long to build, and the other
# versions of Go.
#
# Usage: build/installs.sh all | quick
set -euo pipefail
source "$(dirname "$0")/common.sh"
module=github.com/pthreadpool/pthreadpool version=v0.0.1
use_best_library
unset PTHREADPOOL_ENGINE
best=${PTHREADPOOL_LIBRARY:+native}
best=${best:-go}

scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

# Publish the working tree in two forms: as a git repository, and as a module zip in a
# directory that serves as a module proxy.
(cd "$root" && go mod download)
mkdir "$scratch/repository"
tar -C "$root" --exclude=./.git --exclude=./out --exclude='./third_party/pthreadpool/*/*' -c . | tar -C "$scratch/repository" -x
git_() { git -C "$scratch/repository" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false "$@"; }
git_ init -q && git_ add -A && git_ commit -qm release && git_ tag $version
served=$scratch/proxy/$module/@v
mkdir -p "$served"
git_ archive --format=zip --prefix=$module@$version/ -o "$served/$version.zip" $version . ':!bench'
cp "$root/go.mod" "$served/$version.mod"
echo "{\"Version\":\"$version\"}" >"$served/$version.info"
echo $version >"$served/list"

# The oldest Go that the module supports comes from conda-forge, and the go command fetches the
# newest itself. That needs the user's own module proxy, which is replaced below.
oldest_go=$tools/go1.25 newest_go=
if [ "$1" = all ]; then
	if [ ! -x "$oldest_go/bin/go" ] && command -v micromamba >/dev/null; then
		micromamba create -y -q -p "$oldest_go" -c conda-forge go=1.25 >/dev/null || true
	fi
	newest_go=$(env -u GOROOT GOTOOLCHAIN=go1.27.3 go env GOROOT || true)
fi

# Nothing below uses the network: dependencies come from the user's module cache.
dependencies=file://$(go env GOMODCACHE)/cache/download
export GOPROXY=file://$scratch/proxy,$dependencies GOSUMDB=off GOFLAGS=-trimpath GOMODCACHE=$scratch/modules GOWORK=off

# new_program NAME makes a module of the README's first Go example, and changes to its directory.
new_program() {
	mkdir "$scratch/$1" && cd "$scratch/$1"
	# shellcheck disable=SC2016 # Markdown's fences
	sed -n '/^```go$/,/^```$/{/^```go$/d;/^```$/q;p}' "$root/README.md" >main.go
	go mod init example 2>/dev/null
	go mod edit -go=1.25.0
	go get $module@$version 2>get.log || { cat get.log; exit 1; }
}

# expect NAME ENGINE COMMAND... fails unless the command prints the example's result on that engine.
expect() {
	local name=$1 want="$2 [0 0 0 2 4 6 8 10]" got
	shift 2
	got=$("$@")
	[ "$got" = "$want" ] || { echo "FAIL install $name: got '$got', want '$want'"; exit 1; }
	echo "ok   install $name"
}

step "installs"
new_program from-zip
expect "from a module zip" "$best" go run .
compiled=$(go list -deps -f '{{with .Module}}{{.Path}}{{end}}' . | sort -u | grep -vxE "example|$module|golang.org/x/sys" || true)
[ -z "$compiled" ] || { echo "FAIL users would also compile $compiled"; exit 1; }
expect "with CGO_ENABLED=0" go env CGO_ENABLED=0 go run .
go mod vendor
expect "after go mod vendor" "$best" env GOPROXY=off go run -mod=vendor .
rm -r vendor
if [ "$best" = native ]; then
	mkdir lib && ln -s "$PTHREADPOOL_LIBRARY" lib/libpthreadpool.so
	expect "with the pthreadpool_link tag" native env -u PTHREADPOOL_LIBRARY LIBRARY_PATH="$PWD/lib" go run -tags pthreadpool_link .
fi

if [ -n "$(xnnpack_tag)" ]; then
	mkdir xnnpack
	for file in main.go network.go; do grep -v '^//go:build' "$root/examples/xnnpack/$file" >xnnpack/$file; done
	for mode in mod vendor; do
		[ $mode = mod ] || go mod vendor
		go build -mod=$mode -o network ./xnnpack
		./network | grep -F "with 3 loops of XNNPACK's on the Go pool" >/dev/null || { echo "FAIL install XNNPACK: $(./network)"; exit 1; }
		echo "ok   install with XNNPACK on a handle, -mod=$mode"
	done
	rm -r xnnpack vendor
fi

(
	export GOMODCACHE=$scratch/modules-from-git GONOPROXY=$module GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1
	export GIT_CONFIG_KEY_0=url.file://$scratch/repository.insteadOf GIT_CONFIG_VALUE_0=https://$module
	new_program from-git
	expect "from git" "$best" go run .
)
[ "$1" = all ] || exit 0

expect "as a position-independent program" "$best" go run -buildmode=pie .
if [ "$(go env CGO_ENABLED)" = 1 ]; then
	expect "with Go's own linker" "$best" go run -ldflags=-linkmode=internal .
	expect "as a static program" go go run -ldflags '-linkmode=external -extldflags=-static' .

	mkdir shared && cp main.go shared
	printf 'package main\n\nimport "C"\n\n//export run\nfunc run() { main() }\n' >shared/export.go
	go build -buildmode=c-shared -o libexample.so ./shared
	echo 'void run(void); int main(void) { run(); }' | cc -xc -o host - -L. -lexample -Wl,-rpath,"$PWD"
	expect "as a C library" "$best" ./host
fi

if [ "$best" = native ]; then
	# Debian packages no static library, so this links the tests' stand-in.
	mkdir static
	for shape in 1d 1d_tiled 2d 2d_tiled 3d_tiled 4d_tiled; do echo "void pthreadpool_compute_$shape(void) {}"; done |
		cat "$root/internal/clib/testdata/standin.c" - | cc -c -xc -o static/standin.o -
	ar rcs static/libpthreadpool.a static/standin.o
	expect "as a static program with a linked copy" native env -u PTHREADPOOL_LIBRARY CGO_LDFLAGS="-L$PWD/static" \
		go run -tags pthreadpool_link -ldflags '-extldflags -static' .
fi

# expect_on_go DIRECTORY runs the example with the Go that is installed there. It sets CC, because
# conda-forge's Go would look for conda-forge's compiler.
expect_on_go() {
	local other_go=(env -u GOROOT GOTOOLCHAIN=local CC=cc CGO_ENABLED="$(go env CGO_ENABLED)" "$1/bin/go")
	expect "on $("${other_go[@]}" env GOVERSION)" "$best" "${other_go[@]}" run .
}

if [ -x "$oldest_go/bin/go" ]; then
	expect_on_go "$oldest_go"
else
	echo "Go 1.25 is left out: micromamba could not supply it."
fi
if [ -n "$newest_go" ]; then
	expect_on_go "$newest_go"
else
	echo "Go 1.27 is left out: the go command could not fetch it."
fi
