//go:build linux && cgo && !pthreadpool_link

package loader_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

var essentials = []string{
	"pthreadpool_create", "pthreadpool_destroy", "pthreadpool_get_threads_count", "pthreadpool_parallelize_1d",
}

func TestABadLibrarySaysWhatToDo(t *testing.T) {
	for message, path := range map[string]string{
		"No such file":       "/no/such/library.so",
		"load_test.go":       "./load_test.go",
		"is not pthreadpool": testenv.BuildLibrary(t, "something_else"),
		"too old or incomplete: it lacks pthreadpool_parallelize_1d": testenv.BuildLibrary(t, essentials[:3]...),
	} {
		err := loader.Find(path)
		require.ErrorContains(t, err, message)
		require.ErrorContains(t, err, "PTHREADPOOL_LIBRARY="+path)
		require.ErrorContains(t, err, "correct the variable or unset it")
	}
}

func TestAMissingLibraryNamesThePackage(t *testing.T) {
	testenv.NeedDlopen(t)
	if !testenv.Isolated(t, "PTHREADPOOL_LIBRARY=") {
		return
	}
	loader.SetUsualNames("libno-such-pthreadpool.so.0")
	require.ErrorContains(t, cpthreadpool.Load(), "install libpthreadpool0")
	assert.Empty(t, cpthreadpool.Path())
	_, err := cpthreadpool.Create(2)
	require.ErrorContains(t, err, "libno-such-pthreadpool.so.0")
	require.ErrorContains(t, (*cpthreadpool.Pool)(nil).Compute1D(1, func(int) {}), "install libpthreadpool0")
}

func TestTheVariableChoosesTheLibrary(t *testing.T) {
	testenv.NeedNative(t)
	assert.FileExists(t, cpthreadpool.Path())
	chosen := os.Getenv("PTHREADPOOL_LIBRARY")
	if chosen != "" {
		assert.Equal(t, chosen, cpthreadpool.Path())
	}
}

func TestSpacesRoundTheVariableAreIgnored(t *testing.T) {
	testenv.NeedNative(t)
	require.NoError(t, loader.Find(" "+cpthreadpool.Path()+" \n"))
	require.NoError(t, loader.Find(" "))
}

func TestASecondCopyIsRefused(t *testing.T) {
	testenv.NeedNative(t)
	require.NoError(t, loader.Find(cpthreadpool.Path()))
	require.ErrorContains(t, loader.Find(testenv.BuildLibrary(t, essentials...)), "must not be mixed")
}

func TestAStaticallyLinkedCopyIsTheOneInUse(t *testing.T) {
	run := testenv.BuildProgram(t, "./testdata/static")
	output, err := run([]string{"PTHREADPOOL_LIBRARY=", "PTHREADPOOL_ENGINE="})
	require.NoError(t, err, output)
	assert.Equal(t, "native engine, sum 4950, stand-in pools 1, lent its own true, shared copy mapped false\n"+
		"pthreadpool: this program's copy of the C library lacks pthreadpool_compute_1d; link the whole library\n"+
		"pthreadpool: this build of the C library owns no threads: it runs every loop on the caller; "+
		"use a build on POSIX threads, or EngineGo\ngo engine, 3 threads\n", output)

	output, err = run([]string{"PTHREADPOOL_LIBRARY=" + testenv.BuildLibrary(t, essentials...)})
	require.Error(t, err)
	assert.Contains(t, output, "must not be mixed")
}

func TestEachWayToLinkAProgramRuns(t *testing.T) {
	testenv.NeedNative(t)
	if os.Getenv("PTHREADPOOL_TEST_EXEC") != "" {
		t.Skip("the program is run directly, with no emulator or loader in front")
	}
	for flags, want := range map[string]string{
		"-linkmode=internal":                     "native 4950 <nil>",
		"-linkmode=external -extldflags=-static": "go 4950 pthreadpool: a static program cannot load the C library",
	} {
		program := filepath.Join(t.TempDir(), "program")
		output, err := exec.Command("go", "build", "-o", program, "-ldflags", flags, "./testdata/plain").CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Empty(t, string(output), "the linker's warnings")
		for _, library := range []string{cpthreadpool.Path(), ""} {
			run := exec.Command(program)
			run.Env = append(os.Environ(), "PTHREADPOOL_ENGINE=", "PTHREADPOOL_LIBRARY="+library,
				"LD_LIBRARY_PATH="+filepath.Dir(cpthreadpool.Path()))
			output, err = run.CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), want)
		}
	}
}
