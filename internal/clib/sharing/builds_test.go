//go:build linux && cgo && !pthreadpool_link

package sharing_test

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/clibtest"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestEachBuildOfTheLibraryGetsAnEngineThatWorks(t *testing.T) {
	named := pp.WithThreadName("worker")
	for name, c := range map[string]struct {
		macros []string
		whyNot string // empty if the native engine works
	}{
		"own threads":            {nil, ""},
		"own threads beside GCD": {[]string{"-DSEES_GCD"}, ""},
		"GCD":                    {[]string{"-DUSES_GCD"}, "owns no threads: it borrows those of Grand Central Dispatch"},
		"shim":                   {[]string{"-DSHIM"}, "owns no threads: it runs every loop on the caller"},
	} {
		t.Run(name, func(t *testing.T) {
			if !clibtest.Isolated(t) {
				return
			}
			t.Setenv("PTHREADPOOL_LIBRARY", clibtest.StandIn(t, c.macros...))
			pool := testenv.Engine{T: t, Kind: pp.EngineAuto}.New(4, named)
			assert.Equal(t, 4, pool.Threads())
			testenv.RequireWorks(t, pool)
			if c.whyNot == "" {
				require.Equal(t, pp.EngineNative, pool.Engine())
				clibtest.RequireLends(t, pool)
				return
			}
			assert.Equal(t, pp.EngineGo, pool.Engine())
			_, err := pp.New(pp.WithThreads(4), named, pp.WithEngine(pp.EngineNative))
			require.ErrorContains(t, err, c.whyNot)
			clibtest.RequireLends(t, testenv.Native(t).New(1, named)) // a pool of one needs no thread, so any build serves

			t.Setenv("PTHREADPOOL_ENGINE", "native")
			_, err = pp.New(pp.WithThreads(4), named)
			require.ErrorContains(t, err, c.whyNot)
		})
	}
}

func TestPoolsWorkAndCloseWhereTheFlagAgainstSpinningLosesWakeUps(t *testing.T) {
	if !clibtest.Isolated(t) {
		return
	}
	t.Setenv("PTHREADPOOL_LIBRARY", clibtest.StandIn(t, "-DSEES_GCD", "-DOVERSLEEPS")) // as the fork on macOS
	pool := testenv.Native(t).New(runtime.NumCPU()+1, pp.WithThreadName("worker"))
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.Close())

	// A pool without thread names needs no last term to undo them, so the borrower's flags stay until Close.
	pool = testenv.Native(t).New(2)
	const dontSpinWorkers = 4
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		require.NoError(t, cpthreadpool.FromHandle(handle).Parallelize1D(10, func(int) {}, dontSpinWorkers))
	}))
	require.NoError(t, pool.Close())
}
