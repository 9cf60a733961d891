package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// makeSolo begins a shift that no worker serves yet.
func makeSolo(t *testing.T, s *Scheduler) *Shift {
	shift := s.Begin(0)
	for range soloAfter {
		run(t, s, 2, func(int, int) {})
	}
	return shift
}

func TestASoloLoopIsNotStoppedByTheFailureOfTheLast(t *testing.T) {
	s := New(2, 0, 0)
	makeSolo(t, s)
	for _, bad := range []int{0, 1} {
		failing := tileFunc(func(tile, _ int) {
			if tile == bad {
				panic(bad)
			}
		})
		panicked, _ := Run(s, &failing, Job{Tiles: 3})
		require.Equal(t, bad, panicked.Value)

		chunks := 0
		next := chunkFunc(func(c Chunk) {
			chunks++
			assert.False(t, c.Stopped())
		})
		runJob(t, s, &next, Job{Tiles: 3})
		assert.Equal(t, 2, chunks)
		assert.True(t, s.loops[0].latest.solo)
	}
}

func TestASoloLoopStillReachesEveryWorker(t *testing.T) {
	for range 200 {
		s := New(7, 0, 0)
		stop := serve(makeSolo(t, s))
		var arrived sync.WaitGroup
		arrived.Add(7)
		run(t, s, 7, func(int, int) {
			arrived.Done()
			arrived.Wait()
		})
		assert.True(t, s.loops[0].latest.solo)
		stop()
	}
}

func TestAChunkIsGivenBackToAWorkerThatHasGoneToSleep(t *testing.T) {
	s := New(2, 0, 0)
	shift := makeSolo(t, s)
	var stop func()
	helped := make(chan struct{})
	run(t, s, 100, func(tile, thread int) {
		switch tile {
		case 1: // the caller has just claimed all the rest
			stop = serve(shift)
			await(s.workers[1].sleeper.asleep.Load)
		case 2:
			<-helped
		case 99:
			assert.Equal(t, 1, thread)
			close(helped)
		}
	})
	stop()
}

func TestASoloLoopThatFailsDuringTheWakeUpStartsNoTile(t *testing.T) {
	s := New(2, 0, 0)
	var parked atomic.Bool
	s.observe = func(e event, thread int) {
		if e.kind == eventSleepers {
			parked.Store(true)
		} else if e.kind == eventWake && thread == 0 {
			await(s.loops[0].stopped.Load)
		}
	}
	defer serve(makeSolo(t, s))()
	await(parked.Load)
	failing := tileFunc(func(_, thread int) {
		assert.Equal(t, 1, thread)
		panic("first")
	})
	panicked, _ := Run(s, &failing, Job{Tiles: 4})
	assert.Equal(t, "first", panicked.Value)
}

func TestGoexitInASoloLoopEndsItsCallerAndFreesTheSlot(t *testing.T) {
	s := New(2, 0, 0)
	makeSolo(t, s)
	for bad := range 3 {
		var caller sync.WaitGroup
		ran, returned := 0, false
		caller.Go(func() {
			run(t, s, 3, func(tile, _ int) {
				if ran++; tile == bad {
					runtime.Goexit()
				}
			})
			returned = true
		})
		caller.Wait()
		assert.Equal(t, bad+1, ran)
		assert.False(t, returned)
		assert.False(t, s.Busy())
		assert.True(t, s.loops[0].latest.solo)
	}
}

//go:noinline
func halve(x float32) float32 { return x / 2 }

func TestASoloLoopFlushesDenormalsUntilItPanics(t *testing.T) {
	flushes := func() bool { return halve(0x1p-126) == 0 }
	var want bool
	require.Nil(t, Finish(nil, DisableDenormals, func() { want = flushes() })) // not on every architecture

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s := New(2, 0, 0)
	makeSolo(t, s)
	failing := tileFunc(func(tile, _ int) {
		if assert.Equal(t, want, flushes()); tile == 1 {
			panic(tile)
		}
	})
	panicked, _ := Run(s, &failing, Job{Tiles: 3, Flags: DisableDenormals})
	assert.Equal(t, 1, panicked.Value)
	assert.False(t, flushes())
	assert.True(t, s.loops[0].latest.solo)
}
