package pool

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

type busyTiles struct{}

func (busyTiles) Identify() (uintptr, int)       { return 0, 0 }
func (busyTiles) Describe(int) sched.Description { return sched.Description{} }

func (busyTiles) Run(block sched.Block, _ int) (int, error) {
	for next := block.First + 1; ; next++ {
		for start := time.Now(); time.Since(start) < 50*time.Microsecond; {
			continue
		}
		if block.Over(next) {
			return next, nil
		}
	}
}

// With one processor, the observer runs only when the caller gives way or, far more seldom, is preempted.
func TestALegacyLoopGivesWayOnlyAfterItsTurn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p, err := OnGroup(sched.Config{Threads: 2}, threads.Hooks{}, threads.Setup{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, p.Close()) }()
	var free, taken atomic.Int32
	go func() {
		for free.Load()+taken.Load() < 100 {
			time.Sleep(100 * time.Microsecond)
			if p.turn.held.Load() {
				taken.Add(1)
			} else {
				free.Add(1)
			}
		}
	}()
	for free.Load()+taken.Load() < 100 {
		turn := p.TakeTurn()
		_, _ = sched.RunFunc(p.Scheduler(), busyTiles{}, &sched.Job{Tiles: 2})
		turn.End()
	}
	assert.Greater(t, free.Load(), int32(10))
}
