// Package sched spreads the tiles of loops over a caller and a fixed set of
// workers. It does not know where the workers' threads come from. README.md
// has the protocol and the reasons why it cannot hang.
package sched

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

const (
	// DefaultSpin covers the usual gap between two loops, and is about what
	// waking a thread costs.
	DefaultSpin = 100 * time.Microsecond

	// sectionSpin is how long workers stay ready in a section that issues no loop.
	sectionSpin = 10 * time.Millisecond

	// maxLoops bounds the loops that workers help at once, since idle workers
	// poll each of them. Further loops run on their callers.
	maxLoops = 8
)

// Flags change how one loop runs. The values are those of the C library.
type Flags uint32

// The flags.
const (
	DisableDenormals Flags = 1 << iota
	YieldWorkers
)

// Scheduler is the state that one pool's callers and workers share.
type Scheduler struct {
	id      uint64
	spin    time.Duration
	flags   Flags    // added to those of every loop
	loops   []*loop  // the slots in which callers publish
	workers []worker // by thread index; 0 stands for the callers and never serves

	// Recall is called when a loop wants workers while no shift is on. It may
	// begin one. If help is not nil, it may instead call help once on each
	// thread, with the thread's index, and return when all of them have.
	Recall func(help func(thread int))

	observe func(event event, thread int) // for the many-core model; otherwise nil

	shift     atomic.Pointer[Shift]
	limit     atomic.Int32 // threads that loops may use, the caller included
	suspended atomic.Int32 // while positive, loops run on their callers
	errands   errands

	_        [cpu.LineSize]byte
	sections atomic.Int32
	_        [cpu.LineSize]byte
	sleepers atomic.Int32
	_        [cpu.LineSize]byte
	serial   counters // of the loops that were never published
}

var lastID atomic.Uint64

// New returns a scheduler for a caller and threads-1 workers.
func New(threads int, spin time.Duration, flags Flags) *Scheduler {
	s := &Scheduler{
		id:      lastID.Add(1),
		spin:    spin,
		flags:   flags,
		loops:   make([]*loop, min(threads, maxLoops)),
		workers: make([]worker, threads),
		Recall:  func(func(int)) {},
	}
	s.limit.Store(int32(threads))
	for slot := range s.loops {
		s.loops[slot] = newLoop(s, slot)
	}
	for id := range s.workers {
		s.workers[id].init(s, id)
	}
	return s
}

// Threads counts the workers and one caller.
func (s *Scheduler) Threads() int { return len(s.workers) }

// Limit is the number of threads that a loop may use.
func (s *Scheduler) Limit() int { return int(s.limit.Load()) }

// SetLimit confines later loops to threads 0 to n-1, for n from 1 to Threads.
func (s *Scheduler) SetLimit(n int) { s.limit.Store(int32(n)) }

// Suspend makes later loops run on their callers, until a matching Resume.
func (s *Scheduler) Suspend() { s.suspended.Add(1) }

// Resume undoes one Suspend.
func (s *Scheduler) Resume() { s.suspended.Add(-1) }

// Busy reports whether a loop holds a slot, so that workers may be inside it.
func (s *Scheduler) Busy() bool {
	return slices.ContainsFunc(s.loops, func(l *loop) bool { return l.turns.Load()%2 == 1 })
}

// Section lengthens the idle workers' spin while body runs.
func (s *Scheduler) Section(body func()) {
	s.sections.Add(1)
	defer s.sections.Add(-1)
	body()
}

func (s *Scheduler) inSection() bool { return s.sections.Load() > 0 }

// Spin is how long an idle worker stays awake at present.
func (s *Scheduler) Spin() time.Duration {
	if s.inSection() {
		return max(s.spin, sectionSpin)
	}
	return s.spin
}

var clockStart = time.Now()

// now is also the preemption point of every spin loop: it checks its stack, so
// the collector can stop a spinner even on a thread that has lost its signals.
//
//go:noinline
func now() time.Duration { return time.Since(clockStart) }
