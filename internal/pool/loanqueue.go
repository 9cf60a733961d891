package pool

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Only a few loans of one C pool may overlap, and on the Google fork only one. A semaphore bounds
// them: each loan takes one of the C pool's slots, and waits in Go if none is free.

// loanSlot is what takeSlot acquired for one loan.
type loanSlot struct {
	from        *sharing.LoanSlots
	taken       bool   // false if the loan goes ahead without a slot
	leaveBubble func() // leaves the queue of the caller's synctest bubble; may be nil
}

func (slot loanSlot) giveBack() {
	if slot.taken {
		slot.from.Put()
	}
	if slot.leaveBubble != nil {
		slot.leaveBubble()
	}
}

// takeSlot waits for a free slot. It returns without one if the call is inside another loan of the
// pool, if a loan of the pool is waiting for the calling goroutine, or once a context of p has ended.
func (p *Pool) takeSlot() loanSlot {
	loanSlots, owner := p.core.cPool.LoanSlots(), p.core.scheduler.Owner
	slot := loanSlot{from: loanSlots}
	if marks.Inside(marks.Loan, owner) {
		return slot
	}
	if loanSlots.Exclusive() && bubble.Inside() {
		slot.leaveBubble = p.queueInBubble(owner, func(wait func()) { marks.Wait(marks.Loan, owner, wait) })
		if slot.leaveBubble == nil {
			return slot
		}
	}
	select {
	case loanSlots.Taken <- struct{}{}:
		slot.taken = true
		return slot
	default:
	}
	waited := marks.Wait(marks.Loan, owner, func() { slot.taken = p.awaitSlot(loanSlots, nil) })
	if !waited && loanSlots.Exclusive() && p.core.onForeignThread() {
		slot.taken = p.awaitSlotUnlessStuck(loanSlots)
	}
	return slot
}

// awaitSlot reports false if a context of p ends, or giveUp fires, before a slot is free.
func (p *Pool) awaitSlot(loanSlots *sharing.LoanSlots, giveUp <-chan time.Time) (taken bool) {
	p.contexts.Await(func(done <-chan struct{}) {
		select {
		case loanSlots.Taken <- struct{}{}:
			taken = true
		case <-done:
		case <-giveUp:
		}
	})
	return taken
}

// onForeignThread reports whether the caller runs on a thread that C created and that is certainly not
// one of the pool's. It is always false for a wrapped pool, whose threads this module does not know.
func (w *workers) onForeignThread() bool {
	if !marks.OnCThread() {
		return false
	}
	return w.cPool.Owned() && (w.lease == nil || w.lease.ExcludesCallingThread())
}

// stuckLoan is how long one loan must last before a foreign thread stops waiting for its slot.
const stuckLoan = time.Second

// awaitSlotUnlessStuck waits for a slot on a foreign thread, where package marks cannot tell
// whether the wait is safe. Most such threads serve requests in a C program, and their loans must take
// turns. But the present borrower may have started this thread, and be waiting for it. So the wait ends
// without a slot once no loan has ended for stuckLoan.
func (p *Pool) awaitSlotUnlessStuck(loanSlots *sharing.LoanSlots) (taken bool) {
	for {
		returned := loanSlots.Returned()
		taken = p.awaitSlot(loanSlots, time.After(stuckLoan))
		if taken || p.contexts.Err() != nil || loanSlots.Returned() == returned {
			return taken
		}
	}
}

// queueInBubble waits in the synctest bubble's queue for the lock that key identifies; see
// bubble.Queue. Any waiting happens inside tryWait, which may refuse it to avoid a deadlock. The result
// is nil after such a refusal, or once a context of p has ended.
func (p *Pool) queueInBubble(key *marks.Owner, tryWait func(wait func())) (leave func()) {
	leave = bubble.Queue(key, false, nil)
	if leave == nil {
		tryWait(func() {
			p.contexts.Await(func(done <-chan struct{}) { leave = bubble.Queue(key, true, done) })
		})
	}
	return leave
}
