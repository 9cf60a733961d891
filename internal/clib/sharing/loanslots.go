package sharing

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// LoanSlots is a semaphore that limits how many loans of one C pool overlap. A loan
// receives its slots from Free, and gives them back with Put.
//
// On the Google fork one loan takes all the slots, so loans take turns. The fork lowers a
// pool's thread count during a loop of few items, and reports that count without a lock.
// XNNPACK sizes its workspace by the count and later indexes it by thread, so a second
// borrower would write past the end.
//
// On older libraries a loan takes one of marks.SlotCount slots. Each of those loans may hold
// a thread as it waits for the C pool's mutex, while further loans wait in Go and hold none.
type LoanSlots struct {
	Free     chan marks.Slots
	returned atomic.Uint64
}

// Exclusive reports whether loans take turns.
func (s *LoanSlots) Exclusive() bool { return cap(s.Free) == 1 }

// Put gives back what a loan received from Free.
func (s *LoanSlots) Put(slots marks.Slots) {
	s.returned.Add(1)
	s.Free <- slots
}

// Returned counts the calls of Put.
func (s *LoanSlots) Returned() uint64 { return s.returned.Load() }
