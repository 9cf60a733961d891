package sharing

import "sync/atomic"

// LoanSlots is a semaphore that limits how many loans of one C pool overlap. A loan takes a slot
// by sending to Taken, and gives it back with Put.
//
// The Google fork has one slot, so loans take turns. The fork lowers a pool's thread count during a
// loop of few items, and reports that count without a lock. XNNPACK sizes its workspace by the count and
// later indexes it by thread, so a second borrower would write past the end.
//
// Older libraries have several. There the limit only saves threads, since a borrower holds one while it
// waits for the C pool's mutex.
type LoanSlots struct {
	Taken    chan struct{}
	returned atomic.Uint64
}

// Exclusive reports whether loans take turns.
func (s *LoanSlots) Exclusive() bool { return cap(s.Taken) == 1 }

// Put gives back a slot.
func (s *LoanSlots) Put() {
	s.returned.Add(1)
	<-s.Taken
}

// Returned counts the calls of Put.
func (s *LoanSlots) Returned() uint64 { return s.returned.Load() }
