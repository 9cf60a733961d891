package shape

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func assertSize(t *testing.T, threads, want int, follows bool) {
	t.Helper()
	size, err := PoolSize(threads)
	require.NoError(t, err)
	assert.Equal(t, want, size)
	assert.Equal(t, follows, FollowsGOMAXPROCS(threads))
}

func TestTheVariableSetsWhatZeroMeans(t *testing.T) {
	for value, want := range map[string]int{"1": 1, "37": 37, " 37\t\n": 37, "037": 37, "4096": MaxThreads} {
		t.Setenv(threadsVariable, value)
		assertSize(t, 0, want, false)
		assertSize(t, 5, 5, false)
	}
}

func TestWithoutACountZeroMeansGOMAXPROCS(t *testing.T) {
	procs := runtime.GOMAXPROCS(0)
	for _, value := range []string{"", "  ", "0", " 0 "} {
		t.Setenv(threadsVariable, value)
		assertSize(t, 0, procs, true)
		assertSize(t, procs, procs, false)
	}
}

func TestABadVariableFailsOnlyACountOfZero(t *testing.T) {
	for _, value := range []string{"four", "-1", "4097", "2.0", "2 2", "4,2", "0x4", "99999999999999999999"} {
		t.Setenv(threadsVariable, value)
		size, err := PoolSize(0)
		require.ErrorContains(t, err, "PTHREADPOOL_THREADS is "+strconv.Quote(value))
		assert.Equal(t, runtime.GOMAXPROCS(0), size)
		assert.True(t, FollowsGOMAXPROCS(0))
		assertSize(t, 5, 5, false)
	}
}

func TestABadCountIsNamed(t *testing.T) {
	for _, threads := range []int{-1, MaxThreads + 1} {
		_, err := PoolSize(threads)
		require.ErrorContains(t, err, "the thread count is "+strconv.Itoa(threads))
	}
}
