// Package lease brings the threads of a C pool into Go, where they are a scheduler's
// workers, and sends them back. While they are in Go, no C loop can run on the pool.
package lease

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

const (
	// sharedTerm is how long the threads stay in Go once C code knows the handle, and
	// so may be waiting. The documented bound of 10 ms leaves 2 ms for them to leave.
	sharedTerm = 8 * time.Millisecond
)

type state int

const (
	inC state = iota
	inGo
	// A thread that returned to C would take the items of those that have not come
	// yet, and no new term can begin until the last is back. So they leave together.
	leavingGo
)

// Lease is the state of one C pool's threads.
type Lease struct {
	scheduler *sched.Scheduler
	pool      *clib.Pool
	driver    *clib.Driver
	preparer  *threads.Preparer
	closed    chan struct{}
	away      atomic.Bool // the threads are in C; it changes under mu

	mu      sync.Mutex
	state   state
	term    clib.Term
	timer   *time.Timer
	ready   bool // C threads can call Go
	shared  bool // C code may know the handle
	loans   int  // those that are on or waiting; Close holds one for ever
	closing bool

	justLent bool // no term has begun since a loan

	workers    map[uintptr]int // by pthread_t
	present    []bool          // by worker: it has come for this term
	serving    int             // threads in Serve
	stragglers int             // those of them that the others have stopped waiting for
	leaveWait  time.Duration   // how long the others wait for them
	settled    chan struct{}   // closed when leavingGo ends
	backInC    chan struct{}   // closed when the term ends; nil unless a loan waits for that
	exiting    *sync.WaitGroup // set for the last term, in which the threads only exit
}

// New serves s with the threads of pool, which it releases if it fails. A shared pool
// is one that C code may use at any time.
func New(s *sched.Scheduler, pool *clib.Pool, setup threads.Setup, shared bool) (_ *Lease, err error) {
	l := &Lease{
		scheduler: s, pool: pool, preparer: threads.NewPreparer(setup, s.Threads, s.Owner), closed: make(chan struct{}),
		shared: shared, workers: map[uintptr]int{}, present: make([]bool, s.Threads),
	}
	if l.driver, err = pool.NewDriver(l.enter); err != nil {
		pool.Release()
		return nil, err
	}
	l.timer = time.AfterFunc(sched.Forever, l.locked(l.onTimer))
	l.away.Store(true)
	s.Source = l
	l.beginOnceReady()
	if err := l.preparer.AwaitStart(true); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Lease) locked(step func()) func() {
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		step()
	}
}

// Recall implements sched.Source.
func (l *Lease) Recall() {
	if !l.away.Load() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.justLent {
		l.beginIfWanted(l.driver.BeginAtOnce)
	} else {
		l.beginIfWanted(l.driver.Begin)
	}
}

// AllAsleep implements sched.Source. Idle threads go back to C if C code may be waiting for them.
func (l *Lease) AllAsleep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == inGo && l.shared {
		l.leave()
	}
}

// Poll implements sched.Source. A lease has no tasks.
func (*Lease) Poll() {}

// beginOnceReady keeps the threads in C during package initialisation. They could not
// enter Go, and would hold the pool's mutex as they waited.
func (l *Lease) beginOnceReady() {
	begin := l.locked(func() {
		l.ready = true
		l.beginIfWanted(l.driver.Begin)
	})
	select {
	case <-clib.CallbacksReady():
		begin()
	default:
		if !l.shared {
			l.driver.QuietAfter(0)
		}
		go func() {
			select {
			case <-clib.CallbacksReady():
				begin()
			case <-l.closed:
			}
		}()
	}
}

// The steps from here to Borrow need mu.

func (l *Lease) beginIfWanted(begin func(clib.Term)) {
	if l.state != inC || !l.ready || l.loans > 0 || l.shared && !l.scheduler.Wanted() {
		return
	}
	l.away.Store(false)
	l.newTerm()
	if l.shared {
		l.timer.Reset(sharedTerm)
	}
	l.justLent = false
	begin(l.term)
}

func (l *Lease) newTerm() {
	l.state, l.term, l.stragglers, l.leaveWait = inGo, max(l.term+1, 1), 0, sharedTerm
	clear(l.present)
}

func (l *Lease) leave() {
	l.state, l.settled = leavingGo, make(chan struct{})
	if l.scheduler.Dismiss(); l.serving == 0 {
		l.end()
	} else {
		l.timer.Reset(l.leaveWait)
	}
}

// end sets away before it looks for loops, while a loop is announced before Recall reads away.
// So one of the two begins the next term.
func (l *Lease) end() {
	l.state = inC
	l.away.Swap(true)
	close(l.settled)
	if l.backInC != nil {
		close(l.backInC)
		l.backInC = nil
	}
	l.driver.End(l.loans == 0)
	if l.beginIfWanted(l.driver.Begin); l.state == inC && l.loans == 0 {
		l.driver.QuietAfter(0)
	}
}

func (l *Lease) onTimer() {
	if l.state == inGo && l.stragglers == 0 && !l.closing {
		l.leave()
	} else {
		l.stayForStragglers()
	}
}

// stayForStragglers sends the waiting threads back to work. The pool is not free while
// another is in a long block. They try again once that one is out, and then wait twice as
// long, since long blocks may never end close together.
func (l *Lease) stayForStragglers() {
	if l.state == leavingGo && !l.closing {
		l.state, l.stragglers, l.leaveWait = inGo, l.serving, min(2*l.leaveWait, time.Hour)
		close(l.settled)
	}
}

// Borrow sends the threads back to C until Return. Unless they are there, it returns a
// channel that is closed once they are.
func (l *Lease) Borrow() (left <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shared = true
	l.loans++
	if l.state == inGo && (l.stragglers == 0 || l.closing) {
		l.leave()
	}
	if l.state == inC {
		l.driver.QuietAfter(-1)
		return nil
	}
	if l.backInC == nil {
		l.backInC = make(chan struct{})
	}
	return l.backInC
}

// Return undoes one Borrow, whether or not its channel was closed.
func (l *Lease) Return() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loans--
	l.justLent = true
	if l.beginIfWanted(l.driver.Begin); l.state == inC && l.loans == 0 {
		l.driver.QuietAfter(max(l.scheduler.SpinNow(), clib.QuietDelay))
	}
}

// Close sends the threads back for good, and releases the pool. No loan may be on.
func (l *Lease) Close() error {
	l.locked(func() { l.closing = true })()
	left := l.Borrow()
	if left != nil {
		<-left
	}
	close(l.closed)
	l.timer.Stop()
	l.runExits()
	l.driver.Stop()
	l.pool.Release()
	return l.preparer.TakeErrors()
}
