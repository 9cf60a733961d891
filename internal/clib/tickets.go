package clib

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Tickets bound the loans of one pthreadpool_t that overlap.
//
// The Google fork has a single ticket. It lowers a pool's thread count during a loop of few items,
// and reports that count without a lock. XNNPACK sizes its workspace by the count and later
// indexes it by thread, so a second borrower would write past the end.
//
// Older libraries have a ticket for each of marks.AllSlots. Each of those loans may hold a
// thread as it waits for the C pool's mutex, while further ones wait in Go.
type Tickets struct {
	Free     chan marks.Slots
	returned atomic.Uint64
}

func newTickets() *Tickets {
	t := new(Tickets)
	bubble.Outside(func() { // or the channel would be fatal to every other goroutine
		if Has(SetThreadsCount) {
			t.Free = make(chan marks.Slots, 1)
			t.Free <- marks.AllSlots
			return
		}
		t.Free = make(chan marks.Slots, marks.SlotCount)
		for slot := range marks.SlotCount {
			t.Free <- 1 << slot
		}
	})
	return t
}

// Exclusive reports whether loans take turns.
func (t *Tickets) Exclusive() bool { return cap(t.Free) == 1 }

// Put returns a ticket.
func (t *Tickets) Put(slots marks.Slots) {
	t.returned.Add(1)
	t.Free <- slots
}

// Returned counts the calls of Put.
func (t *Tickets) Returned() uint64 { return t.returned.Load() }
