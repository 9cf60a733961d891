// Package sched hands the tiles of loops to their callers and a fixed set of
// workers. It does not know where the workers' threads come from. README.md walks
// through one loop, and gives the order in which to read the files.
package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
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
	Owner   *marks.Owner  // identifies this pool in package marks

	FollowGOMAXPROCS bool // a loop uses at most GOMAXPROCS threads
}

// Source provides the threads that call Serve. The scheduler holds no lock as it calls these.
type Source interface {
	// Recall says that a loop needs workers. A source that has taken them away brings them back.
	Recall()
	// AllAsleep says that the last worker is about to sleep.
	AllAsleep()
}

// Permanent is the Source of workers that never leave.
type Permanent struct{}

// Recall implements Source.
func (Permanent) Recall() {}

// AllAsleep implements Source.
func (Permanent) AllAsleep() {}

// Scheduler is the state that one pool's callers and workers share.
type Scheduler struct {
	Config
	Source Source // may be replaced before the first Serve

	workers []worker // indexed by worker id; entry 0 is unused
	records records

	fixedHelp *policy.Help // a test's answer in place of the policy's, which depends on the clock

	// Every loop reads these fields, and they seldom change.
	limit      atomic.Int32 // as SetLimit left it
	processors atomic.Int32 // GOMAXPROCS with FollowGOMAXPROCS, and otherwise Threads
	reserved   atomic.Int32 // while it is positive, no worker joins a loop
	serialOnly atomic.Bool
	serving    atomic.Int32 // the threads that are in Serve
	dismissals atomic.Uint64
	asleep     bitset // the ids of the sleeping workers; it changes under mu
	watchdog   watchdog
	policy     policy.Pool
	_          [cpu.LineSize]byte

	// alerts goes up whenever a worker may have a reason to leave the loop that it is in, or a
	// waiting caller may have an inner loop to help.
	alerts atomic.Uint32
	queue  queue
	_      [cpu.LineSize]byte

	// mu is held to change the queue, to take a place, to fall asleep and to wake
	// a worker. A loop whose places are all taken needs none of that.
	mu      sync.Mutex
	wakeUps wakeUps
	_       [cpu.LineSize]byte

	starting startingCallers
	serial   serialCounters
	reported [3]maximum // the times in Stats
}

// New returns a scheduler whose workers are still to call Serve.
func New(config Config) *Scheduler {
	s := &Scheduler{
		Config:  config,
		Source:  Permanent{},
		workers: make([]worker, config.Threads),
		asleep:  newBitset(config.Threads),
	}
	s.records.init(s)
	s.policy.Init(s.Spin, s.records.countCallers)
	s.watchdog.due.Store(int64(Forever))
	s.limit.Store(int32(s.Threads))
	s.processors.Store(int32(s.Threads))
	for id := range s.workers {
		w := &s.workers[id]
		w.scheduler, w.id, w.wakeUp = s, id, make(chan struct{}, 1)
		w.runner.worker, w.policy.Pool = w, &s.policy
	}
	return s
}

// Limit is what SetLimit set, at first Threads.
func (s *Scheduler) Limit() int { return int(s.limit.Load()) }

// SetLimit confines later loops to their callers and workers 1 to n-1.
func (s *Scheduler) SetLimit(n int) { s.setUsable(&s.limit, int32(n)) }

// setUsable changes a limit under the lock. A worker that decides to sleep because of the old
// limit is then already asleep when a loop sees the new one, so that loop wakes it.
func (s *Scheduler) setUsable(bound *atomic.Int32, threads int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	bound.Store(threads)
}

// usable is how many threads a loop may have. Workers whose id is not below it sleep.
func (s *Scheduler) usable() int { return int(min(s.limit.Load(), s.processors.Load())) }

// awakeBelow reports whether every worker is in Serve, and those with numbers under n are awake.
func (s *Scheduler) awakeBelow(n int) bool {
	return int(s.serving.Load()) == s.Threads-1 && !s.asleep.anyBelow(n)
}

// ThreadsFor is how many threads the job could have if it had enough tiles.
func (s *Scheduler) ThreadsFor(job Job) int {
	job.Tiles = s.Threads
	return s.placesFor(&job)
}

// Awake reports whether a loop that began now would find workers for that many places awake.
func (s *Scheduler) Awake(places int) bool { return s.awakeBelow(places) }

// SectionWouldBridge reports whether a section would have kept the workers awake through a pause that has just ended.
func (s *Scheduler) SectionWouldBridge(pause time.Duration) bool {
	return s.policy.SectionWouldBridge(pause)
}

// mayNeedGOMAXPROCS reports whether a loop should read GOMAXPROCS. Most do not, since that takes the runtime's
// lock. A lower value is still noticed, because the watchdog reads it, and so do workers as they try to sleep
// or give way.
func (s *Scheduler) mayNeedGOMAXPROCS() bool {
	isLowered := int(s.processors.Load()) < s.Threads
	return isLowered || !policy.Saturated() && !s.awakeBelow(s.Threads)
}

func (s *Scheduler) readGOMAXPROCS() {
	if !s.FollowGOMAXPROCS {
		return
	}
	processors := int32(runtime.GOMAXPROCS(0))
	if processors != s.processors.Load() {
		s.setUsable(&s.processors, processors)
	}
}

// RunSerially makes all later loops run on their callers.
func (s *Scheduler) RunSerially() { s.serialOnly.Store(true) }

// Reserve keeps the workers for C, until a matching Unreserve. They join no loop meanwhile.
func (s *Scheduler) Reserve() { s.reserved.Add(1) }

// Unreserve undoes one Reserve. After the last, the loops that began meanwhile get workers.
func (s *Scheduler) Unreserve() {
	if s.reserved.Add(-1) == 0 && !s.queue.empty() {
		s.mu.Lock()
		s.wakeWorkers(1)
		s.unlockAndWake()
	}
}

// mayHelp reports whether the worker may join a loop.
func (w *worker) mayHelp() bool {
	return w.id < w.scheduler.usable() && w.scheduler.reserved.Load() == 0
}
