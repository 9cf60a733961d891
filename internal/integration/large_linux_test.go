package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/race"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// This test checks speed only through its time limit. It normally takes a second, but takes minutes
// if the C threads hold each other up as they enter Go.
func TestTheLargestPoolGetsAllItsThreads(t *testing.T) {
	testenv.NeedHost(t, "thousands of threads take too long")
	if testing.Short() || race.Enabled {
		t.Skip("needs 4,096 threads")
	}
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		threads := 4096
		if engine.Kind == pp.EngineNative && !testenv.IsFork() {
			threads = 64 // older libraries spin for tens of ms on each thread that they create
		}
		pool := engine.New(threads)
		testenv.RequireWorks(t, pool)
		assert.Equal(t, slices.Repeat([]uint64{1}, threads), pool.Stats().TilesByThread)
	})
}
