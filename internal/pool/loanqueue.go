package pool

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// A loan takes a ticket from its C pool, and waits in Go if none is left. See clib.Tickets.

// ticket is a loan's place among those that may overlap. The zero value is none.
type ticket struct {
	slots       marks.Slots
	from        *clib.Tickets
	leaveBubble func()
}

func (t ticket) giveBack() {
	if t.slots != 0 {
		t.from.Put(t.slots)
	}
	if t.leaveBubble != nil {
		t.leaveBubble()
	}
}

// takeTicket returns none if the call is inside another loan, or if all loans that have tickets are
// waiting for it, or once a context of p's has ended.
func (p *Pool) takeTicket(inBubble bool) ticket {
	tickets, owner := p.core.cPool.Tickets(), p.core.scheduler.Owner
	t := ticket{from: tickets}
	if marks.Inside(marks.Loan, owner) {
		return t
	}
	if inBubble && tickets.Exclusive() {
		t.leaveBubble = p.queueInBubble(owner, func(wait func()) { marks.WaitForSlot(owner, wait) })
		if t.leaveBubble == nil {
			return t
		}
	}
	select {
	case t.slots = <-tickets.Free:
		return t
	default:
	}
	waited := marks.WaitForSlot(owner, func() { t.slots = p.awaitTicket(tickets, nil) })
	if !waited && tickets.Exclusive() && p.core.onForeignThread() {
		t.slots = p.awaitTicketUnlessStuck(tickets)
	}
	return t
}

func (p *Pool) awaitTicket(tickets *clib.Tickets, giveUp <-chan time.Time) (slots marks.Slots) {
	p.contexts.Await(func(done <-chan struct{}) {
		select {
		case slots = <-tickets.Free:
		case <-done:
		case <-giveUp:
		}
	})
	return slots
}

// onForeignThread reports whether C has called Go on a thread that is certainly not the pool's.
// The threads of a wrapped pool are its owner's business, so there it cannot tell.
func (w *workers) onForeignThread() bool {
	if !marks.OnCThread() || marks.Inside(marks.CTask, nil) {
		return false
	}
	return w.cPool.Owned() && (w.lease == nil || w.lease.Excludes(clib.CurrentThread()))
}

// stuckLoan is how long one loan must last for a foreign thread to go ahead of it.
const stuckLoan = time.Second

// awaitTicketUnlessStuck is for a foreign thread. Most are the threads of a C program that serves
// requests, and must take turns. But the borrower may have started this one, and be waiting for it.
func (p *Pool) awaitTicketUnlessStuck(tickets *clib.Tickets) (slots marks.Slots) {
	for {
		returned := tickets.Returned()
		slots = p.awaitTicket(tickets, time.After(stuckLoan))
		if slots != 0 || p.contexts.Err() != nil || tickets.Returned() == returned {
			return slots
		}
	}
}

// queueInBubble lets one goroutine of the caller's bubble at a time go on to wait for the thing that
// key stands for. It returns nil if tryWait refuses to wait, or once a context of p's has ended.
func (p *Pool) queueInBubble(key *marks.Owner, tryWait func(wait func())) (leave func()) {
	leave = bubble.Queue(key, false, nil)
	if leave == nil {
		tryWait(func() {
			p.contexts.Await(func(done <-chan struct{}) { leave = bubble.Queue(key, true, done) })
		})
	}
	return leave
}
