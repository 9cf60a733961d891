package sched

import (
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// loop is a record: the state of one running loop, which its caller shares with the helpers.
// When the loop ends, the record is kept for another.
type loop struct {
	// Helpers read these fields. A usual loop writes none of them, so they stay in every cache.
	scheduler *Scheduler
	shares    []share
	emptied   bitset        // shares that are known to have no tiles left
	vacant    bitset        // places that no helper holds
	mark      *marks.Mark   // the caller's
	signal    atomic.Uint32 // the bits below; every thread reads it after each tile
	caller    sleeper
	_         [cpu.LineSize]byte

	contexts Contexts
	nesting
	_ [cpu.LineSize]byte

	failureMu sync.Mutex
	panicked  *fault.PanicError
	err       error
	queueEntry
	_ [cpu.LineSize]byte

	// Only the caller writes these fields.
	uses        atomic.Uint64 // goes up as a loop begins and again as it ends, so it is odd in between
	places      atomic.Int32  // how many the latest loop had
	helpDue     atomic.Int64  // when the latest loop that was put off must be announced
	spare       bool          // the record is not a kept one, and goes back to a sync.Pool
	counters    *counters     // ownCounters, unless the record is a spare
	ownCounters counters
	policy      policy.Caller
	runner      runner
	boxes       boxes
	_           [cpu.LineSize]byte
}

// The bits of a loop's signal.
const (
	stopBit      = 1 << iota // no further tile may start
	idleBit                  // a thread has nothing to do
	givenBackBit             // a share has tiles again, and the caller has not yet made new offers
)

func newLoop(s *Scheduler) *loop {
	l := &loop{scheduler: s, shares: make([]share, s.Threads), emptied: newBitset(s.Threads), vacant: newBitset(s.Threads)}
	for place := 1; place < s.Threads; place++ {
		l.vacant.add(place)
	}
	l.policy.Init(&s.policy)
	l.caller.wakeUp = make(chan struct{}, 1)
	return l
}

func (l *loop) stop()         { l.signal.Or(stopBit) }
func (l *loop) stopped() bool { return l.signal.Load()&stopBit != 0 }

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

// takeFailure says why a loop stopped, once its helpers have left. A kernel's error comes
// before a context's, since a kernel that fails may cancel the context before it returns.
func (l *loop) takeFailure() (panicked *fault.PanicError, err error) {
	panicked, err = l.panicked, l.err
	if err == nil {
		err = l.contexts.Err()
	}
	l.panicked, l.err = nil, nil
	return panicked, err
}
