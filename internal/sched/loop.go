package sched

import (
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// ticket is all that an idle worker reads of a loop: from the low bit up,
// whether it is open, its YieldWorkers flag, whether it is inside another loop,
// its lanes, and a serial number that changes whenever there is a new reason to join.
type ticket uint64

const (
	ticketOpen  ticket = 1 << 0
	ticketYield ticket = 1 << 1
	ticketInner ticket = 1 << 2
	lanesShift         = 3
	ticketStep  ticket = 1 << 16 // of an offer
	ticketLoop  ticket = 1 << 24 // a new loop rounds the serial number up to this, and so do 256 offers
)

func (t ticket) open() bool { return t&ticketOpen != 0 }
func (t ticket) lanes() int { return int(t % ticketStep >> lanesShift) }

func (t ticket) loopsSince(before ticket) uint64 {
	return uint64((t - before&^(ticketLoop-1)) / ticketLoop)
}

// plan describes a loop, or one round of a very long one.
type plan struct {
	body      Body
	base      int    // of this round's tiles, among those of the body
	tiles     uint32 // in this round
	flags     Flags
	laneCount uint16
	epoch     uint16 // marks the lanes that this round has touched
	merged    bool
	solo      bool // see solo.go
}

// loop is a slot in which one caller at a time publishes a loop.
type loop struct {
	// The ticket and the plan share a cache line. The caller writes the plan
	// before it opens the ticket; workers copy it while seated.
	current atomic.Uint64 // a ticket
	latest  plan
	_       [cpu.LineSize]byte

	// Rarely or never written.
	scheduler *Scheduler
	slot      int
	lanes     []lane
	caller    sleeper
	visit     func(thread int) // visitBy, bound once
	visitors  visitors
	stopped   atomic.Bool
	failureMu sync.Mutex
	panicked  *fault.PanicError
	err       error
	_         [cpu.LineSize]byte

	// Workers never touch these.
	turns     atomic.Uint64 // odd while the slot has a caller
	published bool          // and not yet finished
	unhelped  int           // loops in a row to which no worker came
	boxes     boxes
	counters  counters
	_         [cpu.LineSize]byte
}

// newLoop allocates each loop by itself: Go starts an object of this size on a
// cache line, or just behind.
func newLoop(s *Scheduler, slot int) *loop {
	l := &loop{scheduler: s, slot: slot, lanes: make([]lane, s.Threads())}
	l.caller.init()
	l.visitors.news.L = &l.visitors.mu
	l.visit = l.visitBy
	return l
}

func (l *loop) ticket() ticket { return ticket(l.current.Load()) }

// join seats a worker at a lane of the loop whose ticket it has seen, and reports
// whether it may read that loop. It takes the seat and then reads the ticket, while
// finish closes the ticket and then reads the seats, so at least one sees the other.
func (l *loop) join(worker, lane int, seen ticket) bool {
	if lane >= len(l.lanes) || !l.lanes[lane].seated.CompareAndSwap(false, true) {
		return false
	}
	if t := l.ticket(); t.open() && t.loopsSince(seen) == 0 && lane < t.lanes() && worker < l.scheduler.Limit() {
		return true
	}
	l.leave(lane)
	return false
}

func (l *loop) leave(lane int) {
	l.lanes[lane].seated.Swap(false)
	l.caller.wake()
}

func (l *loop) anySeated() bool {
	for lane := 1; lane < int(l.latest.laneCount); lane++ {
		if l.lanes[lane].seated.Load() {
			return true
		}
	}
	return false
}

// stop lets no further tile start. A thread that has claimed a chunk sees its
// signal change, and one that claims later sees stopped.
func (l *loop) stop() {
	if l.stopped.Swap(true) {
		return
	}
	for lane := range l.latest.laneCount {
		l.lanes[lane].signal.Store(signalStopped)
	}
}

// abort follows a kernel's panic, or with nil its runtime.Goexit.
func (l *loop) abort(recovered any) {
	l.stop() // first, since taking the stack is slow
	l.fail(fault.Capture(recovered), nil)
}

// fail keeps the first panic and the first error for the caller.
func (l *loop) fail(panicked *fault.PanicError, err error) {
	l.failureMu.Lock()
	defer l.failureMu.Unlock()
	if l.panicked == nil {
		l.panicked = panicked
	}
	if l.err == nil {
		l.err = err
	}
}

// takeFailure makes the slot of a failed loop fit for the next.
func (l *loop) takeFailure() (panicked *fault.PanicError, err error) {
	panicked, err = l.panicked, l.err
	l.panicked, l.err = nil, nil
	l.stopped.Store(false)
	return panicked, err
}
