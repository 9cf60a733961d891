package clib

import (
	"fmt"
	"runtime"
	"time"
	"unsafe" // the driver's state is C's
)

// Driver brings the threads of a C pool into Go, by a C loop on a thread of its own.
// That loop holds the pool's mutex. Its methods do not wait, except Stop.
type Driver struct {
	c     unsafe.Pointer
	pool  *Pool
	entry handle
}

// Term numbers one stay of the threads in Go. It is never 0.
type Term uintptr

// NewDriver starts a driver. In each term, the pool's threads call enter with the term
// and their pthread_t. One that returns during the term may take another's place, and
// call it again. Enter must neither panic nor call runtime.Goexit.
func (p *Pool) NewDriver(enter func(term Term, thread uintptr)) (*Driver, error) {
	d := &Driver{pool: p, entry: entries.insert(enter)}
	var err error
	onPlainThread(func() { d.c, err = cDriverStart(p.handle, p.threads, d.entry) })
	if err != nil {
		entries.remove(d.entry)
		return nil, fmt.Errorf("pthreadpool: the system refused one more thread: %w", err)
	}
	return d, nil
}

// Begin asks for a term, after the loop of the last one has ended.
func (d *Driver) Begin(term Term) { cDriverWant(d.c, term, false) }

// BeginAtOnce is Begin for a term that a running loop is waiting for. If the pool has every CPU,
// the calling thread lends the driver its own. An adopted pool's driver is left unpinned, since
// the owner's executor might start threads from it.
func (d *Driver) BeginAtOnce(term Term) {
	if d.pool.owned && d.pool.threads >= runtime.NumCPU() {
		cDriverHandOver(d.c, term)
	} else {
		d.Begin(term)
	}
}

// End lets the term's loop end, once the threads have returned from Go. With
// letOthersIn, a C loop that was waiting for the pool comes before the next term.
func (d *Driver) End(letOthersIn bool) { cDriverWant(d.c, 0, letOthersIn) }

// QuietDelay is the least time for which the threads may spin in C after a loan. It lets loans
// follow each other without a wake-up.
const QuietDelay = 500 * time.Microsecond

// QuietAfter puts the pool's threads to sleep after the given time, unless a term
// begins first. A negative time cancels that. Releases before the Google fork would
// otherwise spin for tens of ms.
func (d *Driver) QuietAfter(delay time.Duration) {
	if !HasExecutor() {
		cDriverQuietAfter(d.c, min(delay, time.Second))
	}
}

// Stop ends the term and joins the driver's thread. The pool is not touched afterwards.
func (d *Driver) Stop() {
	cDriverStop(d.c)
	entries.remove(d.entry)
	if d.pool.owned && HasExecutor() {
		// The pool is destroyed next. That can hang if a borrower's last loop had
		// the flag GOPOOL_DONT_SPIN_WORKERS.
		cClearFlags(d.pool.handle, d.pool.threads)
	}
}

// RestorePreemption must be called by a thread that C created, each time that it
// enters Go to run kernels. A preemption signal that reaches such a thread outside Go
// is dropped, but the runtime still counts it as pending and never sends another. One
// that arrives in Go clears the count.
func RestorePreemption() { cRaisePreemptionSignal() }
