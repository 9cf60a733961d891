//go:build linux && cgo

package loader_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shellIn runs a script in dir, with this package's folder in $LOADER.
func shellIn(t *testing.T, dir, script string) (string, error) {
	if os.Getenv("CC") != "" {
		t.Skip("this needs the system's own compiler and linker, but CC is set")
	}
	here, err := os.Getwd()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	command.Dir = dir
	command.Env = append(os.Environ(), "LOADER="+here, "LD_LIBRARY_PATH=.")
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestOutsideELFTheLinkTagNeedsNothingOfTheFork(t *testing.T) {
	needed, err := shellIn(t, t.TempDir(), `cc -U__ELF__ -DGOPOOL_LINK -c "$LOADER/linked.c"; nm -u linked.o`)
	require.NoError(t, err, needed)
	assert.Contains(t, needed, "pthreadpool_parallelize_1d")
	assert.NotContains(t, needed, "pthreadpool_create_v2")
	assert.NotContains(t, needed, "pthreadpool_set_threads_count")
}

// The program links a library that calls pthreadpool, as XNNPACK does, but not pthreadpool itself.
func TestALinkThatAllowsUndefinedSymbolsWorksOrSaysWhatToDo(t *testing.T) {
	dir := t.TempDir()
	output, err := shellIn(t, dir, `
		for name in create destroy get_threads_count parallelize_1d compute_1d compute_1d_tiled \
			compute_2d compute_2d_tiled compute_3d_tiled compute_4d_tiled; do
			echo "void pthreadpool_$name(void) {}"
		done | cc -shared -fPIC -o libpthreadpool.so -xc -
		echo 'void pthreadpool_parallelize_1d(void); void use(void) { pthreadpool_parallelize_1d(); }' |
			cc -shared -fPIC -o libuser.so -xc - -L. -lpthreadpool
		echo 'void use(void); int main(void) { use(); }' | cc -c -o main.o -xc -`)
	require.NoError(t, err, output)

	const link = `cc main.o "$LOADER/linked.c" -L. -luser -Wl,--allow-shlib-undefined `
	output, err = shellIn(t, dir, link)
	if err != nil { // only GNU ld fails
		assert.Contains(t, output, "use_build_tag_pthreadpool_link")
	}
	for _, remedy := range []string{"-DGOPOOL_LINK -lpthreadpool", "-Wl,--unresolved-symbols=ignore-all"} {
		output, err = shellIn(t, dir, link+remedy+"; ./a.out")
		assert.NoError(t, err, output)
	}
}
