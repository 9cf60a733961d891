//go:build cgo && unix

package lease

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// sharedTerm is how long a term lasts once C code knows the handle, and so may be waiting
// for the pool. Lend documents a bound of 10 ms, which leaves the threads 2 ms to get out.
const sharedTerm = 8 * time.Millisecond

// state says where the threads are.
type state int

const (
	inC state = iota
	inGo
	leavingGo // the workers have been told to leave, and those that have finished their blocks wait for the rest
)

// Lease is the state of one C pool's threads.
type Lease struct {
	scheduler *sched.Scheduler
	pool      *sharing.Pool
	driver    *sharing.Driver
	preparer  *threads.Preparer
	closed    chan struct{}
	away      atomic.Bool // state is inC; it changes under mu, but Recall reads it without

	mu      sync.Mutex
	state   state
	term    sharing.Term // the present term, or else the last one
	timer   *time.Timer  // limits a shared pool's term, and any wait in leavingGo
	ready   bool         // C threads can call Go
	shared  bool         // C code may know the handle
	loans   int          // the loans that are on or waiting; Close adds one that never ends
	closing bool

	workers     map[uintptr]int // each thread's worker number, by pthread_t
	present     []bool          // by worker: it has entered Go in this term
	serving     int             // the workers that are in Serve
	inLongBlock int             // the workers whose long blocks have made postponeLeaving give up
	leaveWait   time.Duration   // how long leavingGo may last before the others stop waiting
	leavingOver chan struct{}   // closed when the state changes from leavingGo
	backInC     chan struct{}   // closed when the term ends; nil unless a loan is waiting for that
	exiting     *sync.WaitGroup // set for the last term, in which the threads only undo their setup
}

// New makes the threads of pool the workers of s. If it fails, it releases pool. A shared
// pool is one that C code may use at any time.
func New(s *sched.Scheduler, pool *sharing.Pool, setup threads.Setup, shared bool) (_ *Lease, err error) {
	l := &Lease{
		scheduler: s, pool: pool, preparer: threads.NewPreparer(setup, s.Threads, s.Owner), closed: make(chan struct{}),
		shared: shared, workers: map[uintptr]int{}, present: make([]bool, s.Threads),
	}
	l.driver, err = pool.NewDriver(l.enter)
	if err != nil {
		pool.Release()
		return nil, err
	}
	l.timer = time.AfterFunc(sched.Forever, l.onTimer)
	l.away.Store(true)
	s.Source = l
	l.beginOnceReady()
	if err := l.preparer.AwaitStart(true); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// beginOnceReady keeps the threads in C during package initialisation. They could not
// enter Go, and would hold the pool's mutex as they waited.
func (l *Lease) beginOnceReady() {
	begin := func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.ready = true
		l.beginIfWanted()
	}
	select {
	case <-cthread.Ready():
		begin()
	default:
		if !l.shared {
			l.driver.EndSpinning()
		}
		go func() {
			select {
			case <-cthread.Ready():
				begin()
			case <-l.closed:
			}
		}()
	}
}

// Recall implements sched.Source. It begins a term if the threads are in C and no loan keeps them there.
func (l *Lease) Recall() {
	if !l.away.Load() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.beginIfWanted()
}

// AllAsleep implements sched.Source. Idle threads go back to C if C code may be waiting for them.
func (l *Lease) AllAsleep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == inGo && l.shared {
		l.leave()
	}
}

// onTimer ends a term whose time is up, or else stops a wait in leavingGo that has lasted too long.
func (l *Lease) onTimer() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == inGo && l.inLongBlock == 0 && !l.closing {
		l.leave()
	} else {
		l.postponeLeaving()
	}
}

// The caller of each function from here to postponeLeaving holds mu.

// beginIfWanted begins a term if one is possible. A shared pool's threads stay
// in C unless a Go loop needs them.
func (l *Lease) beginIfWanted() {
	if l.state != inC || !l.ready || l.loans > 0 || l.shared && !l.scheduler.Wanted() {
		return
	}
	l.away.Store(false)
	l.newTerm()
	if l.shared {
		l.timer.Reset(sharedTerm)
	}
	l.driver.Begin(l.term)
}

func (l *Lease) newTerm() {
	l.state = inGo
	l.term = max(l.term+1, 1) // skips 0 if the number wraps round
	l.inLongBlock = 0
	l.leaveWait = sharedTerm
	clear(l.present)
}

// leave dismisses the workers. The term ends when the last has returned from Serve.
func (l *Lease) leave() {
	l.state = leavingGo
	l.leavingOver = make(chan struct{})
	l.scheduler.Dismiss()
	if l.serving == 0 {
		l.end()
	} else {
		l.timer.Reset(l.leaveWait)
	}
}

// end lets the threads return to C. It sets away before it looks for loops that want workers, and
// a loop is announced before Recall reads away. So if a loop opens just now, either end or Recall
// sees the other's write, and begins the next term.
func (l *Lease) end() {
	l.state = inC
	l.away.Swap(true)
	close(l.leavingOver)
	if l.backInC != nil {
		close(l.backInC)
		l.backInC = nil
	}
	l.driver.End(l.loans == 0)
	l.beginIfWanted()
	if l.state == inC && l.loans == 0 {
		l.driver.EndSpinning()
	}
}

// postponeLeaving sends the waiting workers back to Go loops, since C cannot have the pool while other
// workers are in long blocks. Leaving starts again once those blocks have ended. The workers then wait
// twice as long for each other, or else a series of long blocks could keep them in Go for ever.
func (l *Lease) postponeLeaving() {
	if l.state == leavingGo && !l.closing {
		l.state = inGo
		l.inLongBlock = l.serving
		l.leaveWait = min(2*l.leaveWait, time.Hour)
		close(l.leavingOver)
	}
}

// Borrow sends the threads back to C, and keeps them there until Return. It returns nil if they
// are in C already, and otherwise a channel that is closed once their term has ended.
func (l *Lease) Borrow() (left <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shared = true
	l.loans++
	if l.state == inGo && (l.inLongBlock == 0 || l.closing) {
		l.leave()
	}
	if l.state == inC {
		l.driver.KeepSpinning()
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
	l.beginIfWanted()
	if l.state == inC && l.loans == 0 {
		l.driver.EndSpinning()
	}
}

// Close sends the threads back for good, and releases the pool. No loan may be on.
func (l *Lease) Close() error {
	l.mu.Lock()
	l.closing = true
	l.mu.Unlock()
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
