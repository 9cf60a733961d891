package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/shape"
)

type tileFunc func(tile, thread int)

func (f tileFunc) Run(chunk Chunk, thread int) (int, error) {
	for tile := chunk.First; ; {
		f(tile, thread)
		if tile++; chunk.Over(tile) {
			return tile, nil
		}
	}
}

func run(t *testing.T, s *Scheduler, tiles int, kernel tileFunc) {
	runJob(t, s, &kernel, Job{Tiles: tiles})
}

func runJob[B Body, P BodyPointer[B]](t *testing.T, s *Scheduler, body *B, job Job) {
	panicked, err := Run[B, P](s, body, job)
	assert.Nil(t, panicked)
	assert.NoError(t, err)
}

func serve(shift *Shift) (stop func()) {
	s := shift.scheduler
	var workers sync.WaitGroup
	for id := 1; id < s.Threads(); id++ {
		workers.Go(func() { shift.Serve(id) })
	}
	return func() {
		shift.End()
		workers.Wait()
	}
}

// aside runs work on another goroutine, which has none of this one's marks.
func aside(work func()) {
	var done sync.WaitGroup
	done.Go(work)
	done.Wait()
}

func await(done func() bool) {
	for !done() {
		runtime.Gosched()
	}
}

func TestALaneUntouchedForAWholeCycleOfEpochsIsNotTakenForEmpty(t *testing.T) {
	s := New(3, 0, 0)
	for gap := maxEpoch - 2; gap <= maxEpoch; gap++ {
		for loop := range gap + 2 {
			tiles, ran := 2, 0
			if loop == 0 || loop == gap+1 {
				tiles = 3
			}
			run(t, s, tiles, func(int, int) { ran++ })
			if ran != tiles {
				require.Equal(t, tiles, ran, "loop %d", loop)
			}
		}
	}
}

func TestTheLastRoundMayHaveFewerTilesThanLanes(t *testing.T) {
	s := New(4, 0, 0)
	defer serve(s.Begin(0))()
	var covered atomic.Int64
	body := chunkFunc(func(c Chunk) { covered.Add(int64(c.End - c.First)) })
	runJob(t, s, &body, Job{Tiles: 2*roundTiles + 1, Merged: true})
	assert.EqualValues(t, 2*roundTiles+1, covered.Load())
}

type chunkFunc func(Chunk)

func (f chunkFunc) Run(chunk Chunk, _ int) (int, error) {
	f(chunk)
	return chunk.End, nil
}

func TestAChunkIsGivenBackToACallerThatHasGoneToSleep(t *testing.T) {
	s := New(2, 0, 0)
	defer serve(s.Begin(0))()
	claimed, helped := make(chan struct{}), make(chan struct{})
	run(t, s, 200, func(tile, thread int) {
		switch tile {
		case 0:
			<-claimed
		case 101: // the first of the worker's second chunk, which ends at 187
			close(claimed)
			await(s.loops[0].caller.asleep.Load)
		case 102:
			<-helped
		case 186:
			assert.Zero(t, thread)
			close(helped)
		}
	})
}

func TestATicketHoldsTheLanesOfTheLargestPool(t *testing.T) {
	s := New(shape.MaxThreads, 0, 0)
	l := s.loops[0]
	assert.Equal(t, shape.MaxThreads, l.publish(nil, Job{Tiles: shape.MaxThreads}, 0, shape.MaxThreads, false).lanes())
}

func TestEverySlotMapsWorkersAndLanesOneToOne(t *testing.T) {
	s := New(20, 0, 0)
	for limit := 2; limit <= 20; limit++ {
		s.SetLimit(limit)
		for _, l := range s.loops {
			for lane := 1; lane < limit; lane++ {
				require.Equal(t, lane, l.laneOf(l.workerAt(lane, limit-1).id))
			}
			require.Equal(t, noLane, l.laneOf(limit))
		}
	}
}

// BenchmarkCounters is all that a thread does for Stats in one loop, at most.
func BenchmarkCounters(b *testing.B) {
	var c counters
	for b.Loop() {
		c.add(1, 1)
	}
}
