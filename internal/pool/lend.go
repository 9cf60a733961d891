package pool

import (
	"errors"
	"fmt"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

var (
	errNoCPool = fmt.Errorf("pthreadpool: only a pool on the native engine has a C pool to lend: %w", errors.ErrUnsupported)
	errClosed  = errors.New("pthreadpool: the pool is closed")

	errLendInside = errors.New("pthreadpool: Lend inside a kernel or a thread callback of the same pool " +
		"would wait for its own thread; call it between loops")
	errLendCycle = errors.New("pthreadpool: Lend inside a kernel that this pool's workers are waiting for " +
		"would wait for itself; call it between loops")
)

// Lend calls use with the C pool's handle. Until use returns, the workers are available to C loops and
// join no Go loop.
func (p *Pool) Lend(use func(handle unsafe.Pointer)) error {
	if !p.Native() {
		return errNoCPool
	}
	c, owner := p.core, p.core.scheduler.Owner
	if p.insideOwnKernel() {
		return errLendInside
	}
	defer p.takeSlot().giveBack()
	if err := p.contexts.Err(); err != nil {
		return err
	}
	mark := marks.EnterLoan(owner)
	defer mark.LeaveLoan()
	loan := c.addLoan()
	if loan == nil {
		return errClosed
	}
	defer loan.Done()
	if c.lease != nil {
		left := bubble.Call(c.lease.Borrow) // the lease's timer and channels must belong to no synctest bubble
		defer bubble.Outside(c.lease.Return)
		if err := p.awaitWorkers(left); err != nil {
			return err
		}
	}
	c.scheduler.Reserve()
	defer c.scheduler.Unreserve()
	c.everLent.Do(c.cleanup.Stop)
	loader.WarnOfSecondCopy()
	run := func() { use(c.cPool.Handle()) }
	if c.cPool.HasOtherUses() {
		// Another Go pool shares the handle, so the borrower's C loops may wait for that pool's
		// workers to leave Go. The whole call therefore counts as a wait for the workers.
		if !marks.Wait(marks.Worker, owner, run) {
			return errLendCycle
		}
		return nil
	}
	run()
	return nil
}

// Loans counts the loans that have ended, and reports whether any is in progress.
func (p *Pool) Loans() (ended uint64, lent bool) {
	if !p.Native() {
		return 0, false
	}
	loanSlots := p.core.cPool.LoanSlots()
	return loanSlots.Returned(), len(loanSlots.Taken) > 0
}

// addLoan registers a loan, so that Close waits until Done is called on the result. It returns nil if
// the pool is closed.
func (w *workers) addLoan() bubble.Work {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil
	}
	return w.loans.Add()
}

// awaitWorkers waits until the workers have left Go, or a context of p has ended. It fails without
// waiting if a worker is waiting for the calling goroutine.
func (p *Pool) awaitWorkers(left <-chan struct{}) error {
	if left == nil {
		return nil
	}
	await := func(done <-chan struct{}) {
		select {
		case <-left:
		case <-done:
		}
	}
	wait := func() { p.contexts.Await(await) }
	if !marks.Wait(marks.Worker, p.core.scheduler.Owner, wait) {
		return errLendCycle
	}
	return p.contexts.Err()
}
