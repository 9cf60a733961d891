package sched

import (
	"iter"
	"sync/atomic"
)

// queue lists the records that may have an offer at a vacant place, the oldest first. A record
// stays in it until a thread finds that it has none. It changes under the scheduler's lock.
type queue struct {
	first, last *loop
	length      atomic.Int32

	// These are the callers that sleep as they wait for a helper, and would help an inner loop.
	sleepingCallers     []*loop
	sleepingCallerCount atomic.Int32
}

// queueEntry is a record's part of the queue.
type queueEntry struct {
	previous, next *loop
	queued         atomic.Bool
}

// empty needs no lock.
func (q *queue) empty() bool { return q.length.Load() == 0 }

func (q *queue) add(l *loop) {
	if l.queued.Swap(true) {
		return
	}
	l.previous = q.last
	if q.last == nil {
		q.first = l
	} else {
		q.last.next = l
	}
	q.last = l
	q.length.Add(1)
}

func (q *queue) unlink(l *loop) {
	if l.previous == nil {
		q.first = l.next
	} else {
		l.previous.next = l.next
	}
	if l.next == nil {
		q.last = l.previous
	} else {
		l.next.previous = l.previous
	}
	l.previous, l.next = nil, nil
	q.length.Add(-1)
}

// withVacancies yields the records that have a vacancy, and drops the others as it meets them.
func (q *queue) withVacancies() iter.Seq[*loop] {
	return func(yield func(*loop) bool) {
		for next := q.first; next != nil; {
			l := next
			next = l.next
			if q.keep(l) && !yield(l) {
				return
			}
		}
	}
}

// keep drops l from the queue unless it has a vacancy. It clears queued and then looks for a vacancy again,
// while a caller makes its offers and then reads queued. So either keep sees the offers, or the caller
// announces its loop.
func (q *queue) keep(l *loop) bool {
	if l.vacancy(0) != 0 {
		return true
	}
	l.queued.Swap(false)
	if l.vacancy(0) != 0 {
		l.queued.Swap(true)
		return true
	}
	q.unlink(l)
	return false
}

// leaveQueue takes the record out of the queue, when its loop has ended or is put off.
func (l *loop) leaveQueue() {
	if !l.queued.Load() {
		return
	}
	s := l.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.queued.Swap(false) {
		s.queue.unlink(l)
	}
}
