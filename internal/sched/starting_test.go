package sched

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFewCallersThatHoldThreadsWaitForTheLock(t *testing.T) {
	const callers, tiles = 500, 4
	s := newScheduler(2, 0)
	var ran, returned atomic.Int32
	body := blockFunc(func(block Block, _ int) { ran.Add(int32(block.End - block.First)) })
	var group sync.WaitGroup
	s.mu.Lock()
	for range callers {
		group.Go(func() {
			panicked, err := RunFunc(s, body, &Job{Tiles: tiles, HoldsThread: true})
			returned.Add(1)
			assert.Nil(t, panicked)
			assert.NoError(t, err)
		})
	}
	await(func() bool { return returned.Load() >= callers-maxStarting })
	assert.EqualValues(t, maxStarting, s.starting.count.Load())
	s.mu.Unlock()
	group.Wait()
	assert.EqualValues(t, callers*tiles, ran.Load())
	assert.Zero(t, s.starting.count.Load())
}

func TestACallerStopsCountingAsStartingBeforeItsTilesRun(t *testing.T) {
	s := newScheduler(2, 0)
	var nest func(depth int)
	nest = func(depth int) {
		_, running := s.records.count()
		assert.Equal(t, depth, running) // a loop that runs alone has no record
		body := blockFunc(func(block Block, _ int) {
			if block.First == 0 && depth < 2*maxStarting {
				nest(depth + 1)
			}
		})
		panicked, err := RunFunc(s, body, &Job{Tiles: 2, HoldsThread: true})
		assert.Nil(t, panicked)
		assert.NoError(t, err)
	}
	nest(0)
}

func TestALoopOfOneThreadDoesNotCountAsStarting(t *testing.T) {
	s := newScheduler(2, 0)
	s.SetLimit(1)
	panicked, err := RunFunc(s, blockFunc(func(Block, int) {}), &Job{Tiles: 2, HoldsThread: true})
	assert.Nil(t, panicked)
	require.NoError(t, err)
	assert.Zero(t, s.starting.count.Load())
}

func TestAskingForAJobsThreadsDoesNotCountAsStarting(t *testing.T) {
	s := newScheduler(2, 0)
	assert.Equal(t, 2, s.ThreadsFor(Job{HoldsThread: true}))
	assert.Zero(t, s.starting.count.Load())
}
