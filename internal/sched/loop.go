package sched

import (
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// loop is the record in which one caller at a time shows a loop to helpers: the
// workers, and the callers of the loops that it began inside.
type loop struct {
	// The caller writes the plan before it opens the loop, and helpers read it once they
	// have joined. What changes with every loop fits in one cache line.
	state atomic.Uint64
	plan
	_ [cpu.LineSize]byte

	// These are seldom written, so reading them moves no cache line.
	scheduler *Scheduler
	shares    []share
	emptied   bitset               // shares that are known to have no tiles left
	outer     atomic.Pointer[loop] // the nearest loop of this scheduler that it began inside
	mark      *marks.Mark          // the caller's
	contexts  Contexts
	stopped   atomic.Uint32 // 1 once no further tile may start
	caller    sleeper
	failureMu sync.Mutex
	panicked  *fault.PanicError
	err       error
	_         [cpu.LineSize]byte

	branch
	_ [cpu.LineSize]byte

	// Only the caller writes these.
	counters counters
	boxes    boxes
	_        [cpu.LineSize]byte
}

type plan struct {
	body Body
	cut
	flags  Flags
	canEnd bool // by one of its contexts
}

func newLoop(s *Scheduler, parent *loop) *loop {
	l := &loop{scheduler: s, shares: make([]share, s.Threads)}
	l.emptied = newBitset(s.Threads)
	for place := range l.shares {
		l.shares[place].runner = runner{loop: l, place: place}
	}
	l.parent, l.caller.alarm = parent, make(chan struct{}, 1)
	return l
}

// state is all that a thread may read of a loop that it has not joined.
type state uint64

// The fields of a state, each given as its lowest bit.
const (
	stateHelper   = 1 << 0  // the helpers in the loop, and those about to be turned away
	stateCapacity = 1 << 20 // the most that it takes
	stateOpen     = 1 << 33 // it may have unclaimed tiles
	stateHelped   = 1 << 34 // counts the helpers that have left after running tiles
)

func (s state) helpers() int  { return int(s % stateCapacity) }
func (s state) capacity() int { return int(s % stateOpen / stateCapacity) }
func (s state) open() bool    { return s&stateOpen != 0 }
func (s state) hasRoom() bool { return s.open() && s.helpers() < s.capacity() }

func (l *loop) load() state { return state(l.state.Load()) }

// open publishes the plan. It adds to the state, where a store would lose the
// helpers that are about to be turned away.
func (l *loop) open(oldCapacity, capacity int) state {
	return state(l.state.Add(uint64(capacity-oldCapacity)*stateCapacity + stateOpen))
}

// close may be called by any thread that is in the loop.
func (l *loop) close() {
	if l.load().open() {
		l.state.And(^uint64(stateOpen))
	}
}

// join counts a helper in, and reports whether it may stay. Either way it must leave.
func (l *loop) join() bool { return state(l.state.Add(stateHelper) - stateHelper).hasRoom() }

func (l *loop) leave(ranTiles bool) {
	change := ^uint64(stateHelper - 1)
	if ranTiles {
		change += stateHelped
	}
	switch after := state(l.state.Add(change)); {
	case after.hasRoom():
		l.recruit()
	case after.helpers() == 0:
		l.caller.wake()
	}
}

// within reports whether l began inside outer, at any depth. The answer is certain
// only for a thread that has joined l.
func (l *loop) within(outer *loop) bool {
	for l != nil {
		if l = l.outer.Load(); l == outer {
			return true
		}
	}
	return false
}

// fail lets no further tile start, and keeps the first panic and the first error.
func (l *loop) fail(panicked *fault.PanicError, err error) {
	l.stop()
	l.failureMu.Lock()
	defer l.failureMu.Unlock()
	if l.panicked == nil {
		l.panicked = panicked
	}
	if l.err == nil {
		l.err = err
	}
}

func (l *loop) stop() {
	l.stopped.Store(1)
	l.close()
}
