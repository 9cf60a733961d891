package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// Only the test's time limit judges this. It takes a second, or minutes if the threads
// keep each other from entering Go.
func TestTheLargestPoolGetsAllItsThreads(t *testing.T) {
	testenv.NeedHost(t, "thousands of threads take too long")
	if testing.Short() || testenv.Race {
		t.Skip("needs 4,096 threads")
	}
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		threads := 4096
		if engine.Kind == pp.EngineNative && !testenv.HasExecutor() {
			threads = 64 // older libraries spin for tens of ms on each thread that they create
		}
		pool := engine.New(threads)
		testenv.RequireWorks(t, pool)
		assert.Equal(t, slices.Repeat([]uint64{1}, threads), pool.Stats().TilesByThread)
	})
}
