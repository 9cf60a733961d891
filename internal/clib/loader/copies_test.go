//go:build linux && cgo && !pthreadpool_link

package loader_test

import (
	"log"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/clibtest"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func captureLog(t *testing.T) *strings.Builder {
	var logged strings.Builder
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return &logged
}

func TestLoadFindsACopyThatAnotherLibraryKeepsPrivate(t *testing.T) {
	if !clibtest.Isolated(t) {
		return
	}
	logged, private := captureLog(t), clibtest.StandIn(t)
	require.NoError(t, loader.OpenPrivately(private))
	require.Equal(t, private, cpthreadpool.Path())
	clibtest.RequireLends(t, testenv.Native(t).New(2))
	assert.Empty(t, logged.String())

	require.NoError(t, loader.Find(private))
	require.ErrorContains(t, loader.Find(clibtest.StandIn(t)), "already has in "+private)
}

func TestTheVariableChoosesAmongPrivateCopies(t *testing.T) {
	if !clibtest.Isolated(t) {
		return
	}
	first, second := clibtest.StandIn(t), clibtest.StandIn(t)
	require.NoError(t, loader.OpenPrivately(first))
	require.NoError(t, loader.OpenPrivately(second))
	t.Setenv("PTHREADPOOL_LIBRARY", second)
	assert.Equal(t, second, cpthreadpool.Path())
}

func TestLendWarnsOnceOfACopyThatCameLater(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t) {
		return
	}
	logged, pool := captureLog(t), testenv.Native(t).New(2)
	require.NoError(t, loader.OpenPrivately(testenv.BuildLibrary(t, "something_else")))
	clibtest.RequireLends(t, pool)
	require.Empty(t, logged.String())

	later := clibtest.StandIn(t)
	require.NoError(t, loader.OpenPrivately(later))
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		assert.Contains(t, logged.String(), cpthreadpool.Path()+", but "+later, "before C code can crash")
	}))
	require.NoError(t, loader.OpenPrivately(clibtest.StandIn(t)))
	clibtest.RequireLends(t, pool)
	assert.Equal(t, 1, strings.Count(logged.String(), "\n"))
}

func TestEveryFunctionComesFromOneCopy(t *testing.T) {
	first, second := os.Getenv("FIRST_COPY"), os.Getenv("SECOND_COPY")
	if first == "" {
		testenv.NeedHost(t, "LD_PRELOAD would reach the emulator")
		first = clibtest.StandIn(t)
		second = testenv.BuildLibrary(t, "pthreadpool_create", "pthreadpool_set_threads_count", "pthreadpool_compute_2d")
	}
	if !testenv.Isolated(t, "FIRST_COPY="+first, "SECOND_COPY="+second, "LD_PRELOAD="+first+" "+second, "PTHREADPOOL_LIBRARY=") {
		return
	}
	require.Equal(t, first, cpthreadpool.Path())
	assert.True(t, loader.Has(loader.Parallelize1D))
	assert.False(t, loader.Has(loader.SetThreadsCount))
	assert.False(t, loader.Has(loader.Compute2D))
}
