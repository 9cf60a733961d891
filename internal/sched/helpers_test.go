package sched

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

type blockFunc func(block Block, place int)

func (f blockFunc) Run(block Block, place int) (int, error) {
	for {
		end := block.End
		f(block, place)
		if block.Over(end) {
			return end, nil
		}
		block.First = end
	}
}

func (blockFunc) Identify() (uintptr, int) { return 0, 0 }
func (blockFunc) Describe(int) Description { return Description{} }

func newScheduler(threads int, spin time.Duration) *Scheduler {
	s := New(Config{Threads: threads, Spin: spin, Owner: new(marks.Owner)})
	s.fixedHelp = new(policy.Help) // HelpNow
	return s
}

// serveAll starts the workers, which end with the test.
func serveAll(t *testing.T, s *Scheduler) {
	var workers sync.WaitGroup
	for id := 1; id < s.Threads; id++ {
		workers.Go(func() { s.Serve(id, 0, Forever) })
	}
	t.Cleanup(func() {
		s.Dismiss()
		workers.Wait()
	})
}

func firstRecord(s *Scheduler) *loop { return s.records.kept[0].Load() }

func run(t *testing.T, s *Scheduler, tiles int, body blockFunc) {
	panicked, err := Run(s, &body, &Job{Tiles: tiles})
	assert.Nil(t, panicked)
	assert.NoError(t, err)
}

// during calls look in the first tile of a loop, while the caller has claimed no other.
func during(t *testing.T, s *Scheduler, tiles int, look func()) {
	run(t, s, tiles, func(block Block, _ int) {
		if block.First == 0 {
			look()
		}
	})
}

func await(done func() bool) {
	for !done() {
		runtime.Gosched()
	}
}

func needOneSpinner(t *testing.T) {
	before := runtime.GOMAXPROCS(2)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	if runtime.NumCPU() < 2 {
		t.Skip("needs two CPUs")
	}
}
