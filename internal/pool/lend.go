package pool

import (
	"errors"
	"fmt"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/lease"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

var (
	errNoCPool = fmt.Errorf("pthreadpool: only a pool on the native engine has a C pool to lend: %w", errors.ErrUnsupported)
	errClosed  = errors.New("pthreadpool: the pool is closed")

	errLendInside = errors.New("pthreadpool: Lend inside a kernel or a thread callback of the same pool " +
		"would wait for its own thread; call it between loops")
	errLendCycle = errors.New("pthreadpool: Lend inside a kernel that this pool's workers are waiting for " +
		"would wait for itself; call it between loops")
)

// Lend calls use with the C pool, whose threads are in C meanwhile.
func (p *Pool) Lend(use func(handle unsafe.Pointer)) error {
	if !p.Native() {
		return errNoCPool
	}
	c, owner := p.core, p.core.scheduler.Owner
	if p.insideOwnKernel() {
		return errLendInside
	}
	inBubble := bubble.Inside()
	if !inBubble {
		c.scheduler.BeforeC()
	}
	ticket := p.takeTicket(inBubble)
	defer ticket.giveBack()
	if err := p.contexts.Err(); err != nil {
		return err
	}
	defer marks.EnterLoan(owner, ticket.slots).LeaveLoan()
	loan := c.addLoan()
	if loan == nil {
		return errClosed
	}
	defer loan.Done()
	if c.lease != nil {
		left := c.borrowThreads(inBubble)
		defer c.returnThreads(inBubble)
		if err := p.awaitWorkers(left, inBubble); err != nil {
			return err
		}
	}
	hadTasks, mayEndTasks := c.beginLoan(), false
	defer func() { c.endLoan(mayEndTasks) }()
	if c.executor != nil {
		if err := c.executor.Open(); err != nil {
			return err
		}
		if !inBubble {
			// If the network woke this goroutine, nothing may be polling it now, and so
			// nothing would see the executor's pipe. A new goroutine wakes an idle processor.
			sched.Hurry()
		}
	}
	c.everLent.Do(c.cleanup.Stop)
	clib.WarnOfSecondCopy()
	run := func() { use(c.cPool.Handle()) }
	if !c.cPool.HasOtherUses() {
		run()
		// A panic may leave the C pool locked, and so may a C loop that this call is inside.
		mayEndTasks = !hadTasks
	} else if !marks.Wait(marks.Worker, owner, run) { // its C loops wait for the other pool's lease
		return errLendCycle
	}
	return nil
}

// beginLoan keeps the workers out of Go loops.
func (w *workers) beginLoan() (hadTasks bool) {
	w.ending.Lock()
	defer w.ending.Unlock()
	w.scheduler.Reserve()
	return w.hasTasks()
}

// endLoan lets Go loops have workers again. An executor's tasks spin on after their C loop,
// so the last loan ends them, by a C loop that no other loan's can delay.
func (w *workers) endLoan(mayEndTasks bool) {
	w.ending.Lock()
	defer w.ending.Unlock()
	last := w.scheduler.Unreserve()
	if last && mayEndTasks && w.hasTasks() && !w.cPool.HasOtherUses() {
		w.cPool.EndSpinning()
	}
}

func (w *workers) hasTasks() bool {
	return w.executor != nil && (w.executor.Pending() || w.scheduler.HasTasks())
}

// Loans counts the loans that have ended, and reports whether any is on.
func (p *Pool) Loans() (ended uint64, lent bool) {
	if !p.Native() {
		return 0, false
	}
	tickets := p.core.cPool.Tickets()
	return tickets.Returned(), len(tickets.Free) < cap(tickets.Free)
}

// addLoan counts a loan in until Done, or returns nil if the pool is closed.
func (w *workers) addLoan() bubble.Work {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	return w.loans.Add()
}

// borrowThreads and returnThreads keep the lease's timer and channels out of a bubble.
func (w *workers) borrowThreads(inBubble bool) (left <-chan struct{}) {
	if inBubble {
		return bubble.Call(w.lease.Borrow)
	}
	return w.lease.Borrow()
}

func (w *workers) returnThreads(inBubble bool) {
	if inBubble {
		bubble.Outside(w.lease.Return)
		return
	}
	w.lease.Return()
}

func (p *Pool) awaitWorkers(left <-chan struct{}, inBubble bool) error {
	if left == nil {
		return nil
	}
	await := func(done <-chan struct{}) {
		if inBubble || !lease.SpinUntil(left) { // a bubble's clock would not end the spin
			select {
			case <-left:
			case <-done:
			}
		}
	}
	wait := func() { p.contexts.Await(await) }
	if !marks.Wait(marks.Worker, p.core.scheduler.Owner, wait) {
		return errLendCycle
	}
	return p.contexts.Err()
}
