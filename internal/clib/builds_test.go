//go:build linux && cgo && !pthreadpool_link

package clib_test

import (
	"cmp"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// standIn builds testdata/standin.c. Unlike testenv's builders, it does not call Load.
func standIn(t *testing.T, macros ...string) (path string) {
	path = filepath.Join(t.TempDir(), "libother.so")
	words := slices.Concat(strings.Fields(cmp.Or(os.Getenv("CC"), "cc")), macros,
		[]string{"-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread", "-o", path, "testdata/standin.c"})
	output, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}

// WithExecutor changes nothing in a pool with more threads than GOMAXPROCS.
func isolated(t *testing.T) bool {
	return testenv.Isolated(t, "PTHREADPOOL_ENGINE=", "PTHREADPOOL_LIBRARY=", "GOMAXPROCS=4")
}

var goroutineHooks = pp.WithThreadHooks(pp.ThreadHooks{
	Create: func(_ int, run func()) (any, error) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			run()
		}()
		return done, nil
	},
	Join: func(done any) { <-done.(chan struct{}) },
})

func TestEachBuildOfTheLibraryGetsAnEngineThatWorks(t *testing.T) {
	named := pp.WithThreadName("worker")
	for name, c := range map[string]struct {
		macros []string
		option pp.Option
		whyNot string // empty if the native engine works
	}{
		"own threads":            {nil, named, ""},
		"own threads beside GCD": {[]string{"-DSEES_GCD"}, named, ""},
		"GCD":                    {[]string{"-DUSES_GCD"}, named, "owns no threads: it borrows those of Grand Central Dispatch"},
		"shim":                   {[]string{"-DSHIM"}, named, "owns no threads: it runs every loop on the caller"},
		"executor":               {[]string{"-DEXECUTOR"}, goroutineHooks, ""},
		"executor that hangs":    {[]string{"-DEXECUTOR", "-DKEEPS_MUTEX"}, goroutineHooks, "condition variables"},
		"that one with no hooks": {[]string{"-DEXECUTOR", "-DKEEPS_MUTEX"}, pp.WithExecutor(), ""},
		"no executor to be had":  {nil, pp.WithExecutor(), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			t.Setenv("PTHREADPOOL_LIBRARY", standIn(t, c.macros...))
			pool := testenv.Engine{T: t, Kind: pp.EngineAuto}.New(4, c.option)
			assert.Equal(t, 4, pool.Threads())
			testenv.RequireWorks(t, pool)
			if c.whyNot == "" {
				require.Equal(t, pp.EngineNative, pool.Engine())
				requireLends(t, pool)
				return
			}
			assert.Equal(t, pp.EngineGo, pool.Engine())
			_, err := pp.New(pp.WithThreads(4), c.option, pp.WithEngine(pp.EngineNative))
			require.ErrorContains(t, err, c.whyNot)
			requireLends(t, testenv.Native(t).New(1, c.option)) // which needs no thread

			t.Setenv("PTHREADPOOL_ENGINE", "native")
			_, err = pp.New(pp.WithThreads(4), c.option)
			require.ErrorContains(t, err, c.whyNot)
		})
	}
}

func requireLends(t *testing.T, pool *pp.Pool) {
	var ran atomic.Int32
	for range 3 {
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			require.NoError(t, cpthreadpool.FromHandle(handle).Parallelize1D(10, func(int) { ran.Add(1) }, 0))
		}))
	}
	require.EqualValues(t, 30, ran.Load())
}

func captureLog(t *testing.T) *strings.Builder {
	var logged strings.Builder
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return &logged
}

func TestLoadFindsACopyThatAnotherLibraryKeepsPrivate(t *testing.T) {
	if !isolated(t) {
		return
	}
	logged, private := captureLog(t), standIn(t)
	require.NoError(t, clib.OpenPrivately(private))
	require.Equal(t, private, cpthreadpool.Path())
	requireLends(t, testenv.Native(t).New(2))
	assert.Empty(t, logged.String())

	require.NoError(t, clib.Find(private))
	require.ErrorContains(t, clib.Find(standIn(t)), "already has in "+private)
}

func TestTheVariableChoosesAmongPrivateCopies(t *testing.T) {
	if !isolated(t) {
		return
	}
	first, second := standIn(t), standIn(t)
	require.NoError(t, clib.OpenPrivately(first))
	require.NoError(t, clib.OpenPrivately(second))
	t.Setenv("PTHREADPOOL_LIBRARY", second)
	assert.Equal(t, second, cpthreadpool.Path())
}

func TestLendWarnsOnceOfACopyThatCameLater(t *testing.T) {
	if testenv.NeedNative(t); !testenv.Isolated(t) {
		return
	}
	logged, pool := captureLog(t), testenv.Native(t).New(2)
	require.NoError(t, clib.OpenPrivately(testenv.BuildLibrary(t, "something_else")))
	requireLends(t, pool)
	require.Empty(t, logged.String())

	later := standIn(t)
	require.NoError(t, clib.OpenPrivately(later))
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		assert.Contains(t, logged.String(), cpthreadpool.Path()+", but "+later, "before C code can crash")
	}))
	require.NoError(t, clib.OpenPrivately(standIn(t)))
	requireLends(t, pool)
	assert.Equal(t, 1, strings.Count(logged.String(), "\n"))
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

func TestASlowProbeDoesNotMeanThatInitIsRunning(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	clib.StallProbe()
	assert.False(t, clib.Initializing())
	<-clib.CallbacksReady()
}

func TestTheEndOfALendCallsTheExecutorsWorkersBack(t *testing.T) {
	if !isolated(t) {
		return
	}
	t.Setenv("PTHREADPOOL_LIBRARY", standIn(t, "-DEXECUTOR", "-DSPINS_ON"))
	pool := testenv.OnExecutor(t, 2)
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		require.NoError(t, cpthreadpool.FromHandle(handle).Parallelize1D(10, func(int) {}, 0))
	}))
	testenv.RequireWorks(t, pool)
}

func TestPoolsWorkAndCloseWhereTheFlagAgainstSpinningLosesWakeUps(t *testing.T) {
	if !isolated(t) {
		return
	}
	t.Setenv("PTHREADPOOL_LIBRARY", standIn(t, "-DEXECUTOR", "-DSEES_GCD", "-DOVERSLEEPS")) // as the fork on macOS
	pool := testenv.Native(t).New(runtime.NumCPU()+1, pp.WithThreadName("worker"))
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.Close())

	// Without names, no last term replaces the borrower's flags.
	pool = testenv.Native(t).New(2)
	const dontSpinWorkers = 4
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		require.NoError(t, cpthreadpool.FromHandle(handle).Parallelize1D(10, func(int) {}, dontSpinWorkers))
	}))
	require.NoError(t, pool.Close())
}
