// Package sched hands the tiles of loops to their callers and a fixed set of
// workers. It does not know where the workers' threads come from. README.md has
// the protocol, and the reasons why it cannot hang.
package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Flags change how one loop runs. The values are those of the C library.
type Flags uint32

// The flags.
const (
	DisableDenormals Flags = 1 << iota
	YieldWorkers
)

// Config is what a scheduler is made with.
type Config struct {
	Threads int           // the workers and one caller
	Spin    time.Duration // how long an idle worker stays awake
	Flags   Flags         // added to those of every loop
	Owner   *marks.Owner  // of the marks that its loops and workers leave

	FollowGOMAXPROCS bool // a loop uses no more threads than that
}

// Scheduler is the state that one pool's callers and workers share.
type Scheduler struct {
	Config

	// Workers that come and go need these three. While Away is set, a loop that has
	// opened calls Recall. The last worker to fall asleep calls AllAsleep.
	Away      atomic.Bool
	Recall    func()
	AllAsleep func()

	// FetchErrands is called by workers as they spin and between blocks, and may Post.
	FetchErrands func()

	id      uint64
	root    *loop    // of the tree of records
	workers []worker // by number; 0 stands for the callers and never serves
	asleep  bitset   // by worker
	errands errands

	dismissals atomic.Uint64
	limit      atomic.Int32 // as SetLimit left it
	processors atomic.Int32 // GOMAXPROCS, if that is followed
	suspended  atomic.Int32 // while positive, loops run on their callers
	givingWay  atomic.Bool  // one worker is to sleep rather than spin
	yield      atomic.Bool  // the latest loop had YieldWorkers

	_           [cpu.LineSize]byte
	overlaps    atomic.Uint32 // counts the loops that opened beside another
	_           [cpu.LineSize]byte
	nextGiveWay atomic.Int64
	sections    atomic.Int32
	waking      sync.Mutex // held to choose which sleepers to wake
	runQueues   runQueues
	_           [cpu.LineSize]byte
	serial      counters   // of the loops that never opened
	reported    [3]maximum // the times in Stats
}

var lastID atomic.Uint64

// New returns a scheduler whose workers are still to call Serve.
func New(config Config) *Scheduler {
	s := &Scheduler{
		Config:       config,
		AllAsleep:    func() {},
		FetchErrands: func() {},
		id:           lastID.Add(1),
		workers:      make([]worker, config.Threads),
		asleep:       newBitset(config.Threads),
	}
	s.root = newLoop(s, nil)
	s.limit.Store(int32(s.Threads))
	s.processors.Store(int32(s.Threads))
	for id := range s.workers {
		w := &s.workers[id]
		w.scheduler, w.id, w.alarm = s, id, make(chan struct{}, 1)
	}
	s.runQueues.read() // a process's first read allocates, which a loop must not
	return s
}

// Limit is what SetLimit set, at first Threads.
func (s *Scheduler) Limit() int { return int(s.limit.Load()) }

// SetLimit confines later loops to their callers and workers 1 to n-1.
func (s *Scheduler) SetLimit(n int) { s.limit.Store(int32(n)) }

// usable is how many threads a loop may have. Workers of that number and up sleep.
func (s *Scheduler) usable() int { return int(min(s.limit.Load(), s.processors.Load())) }

// followGOMAXPROCS asks the runtime only if some worker is not at hand, since that
// takes a global lock. Workers that lack processors soon try to sleep, and ask then.
func (s *Scheduler) followGOMAXPROCS() {
	if s.FollowGOMAXPROCS && (s.asleep.next(0) >= 0 || s.Away.Load()) {
		s.readGOMAXPROCS()
	}
}

func (s *Scheduler) readGOMAXPROCS() {
	if s.FollowGOMAXPROCS {
		if now := int32(runtime.GOMAXPROCS(0)); now != s.processors.Load() {
			s.processors.Store(now)
		}
	}
}

// Suspend makes later loops run on their callers, until a matching Resume.
func (s *Scheduler) Suspend() { s.suspended.Add(1) }

// Resume undoes one Suspend, and reports whether that was the last.
func (s *Scheduler) Resume() (last bool) { return s.suspended.Add(-1) == 0 }

// Busy reports whether a loop is running that workers may be in.
func (s *Scheduler) Busy() (busy bool) {
	s.root.each(func(l *loop) { busy = busy || l.taken() })
	return busy
}

// Wanted reports whether a loop is open to workers.
func (s *Scheduler) Wanted() bool { return s.usable() > 1 && s.neediest() != nil }
