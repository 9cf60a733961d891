package sched

// event is a step of the protocol that the many-core model counts.
type event struct {
	kind  eventKind
	woken int // the worker, for eventWake
}

type eventKind uint8

const (
	eventTicket   eventKind = iota // a write to the ticket, which all workers read
	eventSleepers                  // a write to the count of sleepers
	eventWake                      // one to that count too, and a wake-up
	eventWoken
	eventJoin
	eventClaim
	eventProbe
	eventSteal
)

func (s *Scheduler) note(kind eventKind, thread int) {
	if s.observe != nil {
		s.observe(event{kind: kind}, thread)
	}
}

func (s *Scheduler) noteWake(thread, woken int) {
	if s.observe != nil {
		s.observe(event{eventWake, woken}, thread)
	}
}
