//go:build cgo && unix

package legacyabi_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	command.Dir = dir
	var errors strings.Builder
	command.Stderr = &errors
	output, err := command.Output()
	require.NoError(t, err, "%s\n%s", script, &errors)
	return string(output)
}

func needHostCompiler(t *testing.T) {
	if os.Getenv("CC") != "" {
		t.Skip("this needs the system's own compilers and C library, but CC is set")
	}
}

func TestAnotherModuleFindsTheHeadersAsDocumented(t *testing.T) {
	needHostCompiler(t)
	if testing.Short() {
		t.Skip("new cgo flags rebuild every package that uses cgo")
	}
	doc, err := os.ReadFile("doc.go")
	require.NoError(t, err)
	export := regexp.MustCompile(`export CGO_CPPFLAGS=.*`).Find(doc)
	require.NotNil(t, export)
	assert.Equal(t, string(export)+"\n", shell(t, ".", "grep CGO_CPPFLAGS= ../../docs/porting.md"))

	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/module")))
	t.Setenv("ROOT", root)
	t.Setenv("GOWORK", "off")
	t.Setenv("GOPROXY", "off")
	t.Setenv("CXX", "false") // no C++ compiler
	shell(t, dir, `cp "$ROOT/go.mod" "$ROOT/go.sum" . && module=$(go list -m)
		go mod edit -module example -require "$module@v0.0.0" -replace "$module=$ROOT"`)
	for _, prepare := range []string{"", "go mod vendor"} {
		assert.Equal(t, "1234 12345 9\n", shell(t, dir, prepare+"\n"+string(export)+"\ngo run ."), prepare)
	}
}

func TestSourcesCompileWithoutTheLibrarysHeader(t *testing.T) {
	needHostCompiler(t)
	shell(t, ".", `cc -std=c11 -Wpedantic -Werror -fsyntax-only -DUSE_INTERNAL_PTHREADPOOL_IMPL \
		-ffreestanding -nostdinc -I. -isystem "$(cc -print-file-name=include)" testdata/module/kernels.c`)
}

func TestTheLibrarysHeaderIsNotHidden(t *testing.T) {
	needHostCompiler(t)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pthreadpool.h"), []byte("int from_the_library;\n"), 0o600))
	t.Setenv("LIBRARY", dir)
	const preprocess = `printf '#include <pthreadpool.h>\npthreadpool_parallelize_2d\n' | cc -E -P -I. -I"$LIBRARY" -xc - `
	assert.Equal(t, []string{"int", "from_the_library;", "pthreadpool_parallelize_2d"}, strings.Fields(shell(t, ".", preprocess)))
	assert.Regexp(t, `(?s)from_the_library.*\slegacy_pthreadpool_parallelize_2d\s*$`, shell(t, ".", preprocess+"-DUSE_INTERNAL_PTHREADPOOL_IMPL"))
}

func needCxx(t *testing.T) {
	needHostCompiler(t)
	_, err := exec.LookPath("g++")
	if err != nil {
		t.Skip(err)
	}
}

func TestOurHeadersAndCaffe2sCompileInEitherOrder(t *testing.T) {
	needCxx(t)
	const theirs = " -include testdata/headers/caffe2.h"
	const compile = `echo 'caffe2::WithCastToNewThreadPool cast(true); pthreadpool_t pool = pthreadpool_create(2);' |
		g++ -Wall -Wextra -Werror -S -o - -DUSE_PTHREADPOOL -DUSE_INTERNAL_PTHREADPOOL_IMPL -I. -xc++ - `
	for _, ours := range []string{" -include pthreadpool.h", " -include legacy_pthreadpool.h"} {
		for _, headers := range []string{ours, ours + theirs, theirs + ours} {
			needed := shell(t, ".", compile+headers)
			assert.Contains(t, needed, "legacy_pthreadpool_create", headers)
		}
	}
}

// A project's build system may put its own copy of the C library's header before any folder that the
// user adds.
func TestAForcedIncludeRenamesCallsDespiteABundledHeader(t *testing.T) {
	needHostCompiler(t)
	t.Setenv("OBJECT", filepath.Join(t.TempDir(), "kernels.o"))
	needed := shell(t, ".", `cc -Itestdata/headers/bundled -DUSE_INTERNAL_PTHREADPOOL_IMPL -include "$PWD/pthreadpool.h" \
		-c -o "$OBJECT" testdata/module/kernels.c; nm -u "$OBJECT"`)
	assert.Contains(t, needed, "legacy_pthreadpool_parallelize_2d_tile_2d")
	assert.NotRegexp(t, ` _?pthreadpool_`, needed)
}

func TestKernelsThatAreOpenedAtRunTimeFindTheFunctions(t *testing.T) {
	needHostCompiler(t)
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("this links a program, with the flags of Linux")
	}
	t.Setenv("DIR", t.TempDir())
	output := shell(t, ".", `cc -shared -fPIC -I. -DUSE_INTERNAL_PTHREADPOOL_IMPL -o "$DIR/kernels.so" testdata/module/kernels.c
		go run -ldflags=-extldflags=-rdynamic ./testdata/opener "$DIR/kernels.so"`)
	assert.Equal(t, "1234 4\n", output)
}

func TestCaffe2sCastLinks(t *testing.T) {
	needCxx(t)
	output, err := testenv.BuildProgram(t, "./testdata/cxx")(nil)
	require.NoError(t, err, output)
	assert.Equal(t, "100 200\n", output)
}
