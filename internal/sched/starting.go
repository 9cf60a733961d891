package sched

import "sync/atomic"

// A caller can block as it starts a loop: on the scheduler's lock, or because it allocates a record
// while the garbage collector is behind. Its processor then runs the next caller, which blocks at
// the same point. A goroutine that C has called keeps its OS thread all the while, so one short
// delay could take thousands of threads, and Go ends a program that has 10,000.
//
// So only a few such callers may be starting at once. A further one runs its loop alone, which
// needs neither the lock nor a record.

// maxStarting is far more than normally start at once, since a start usually takes microseconds.
const maxStarting = 32

// startingCallers counts the callers with Job.HoldsThread that have not yet recruited their helpers.
type startingCallers struct{ count atomic.Int32 }

// tryEnter reports whether one more caller may start. If so, leave must follow.
func (c *startingCallers) tryEnter() bool {
	count := c.count.Add(1)
	if count > maxStarting {
		c.leave()
		return false
	}
	return true
}

func (c *startingCallers) leave() { c.count.Add(-1) }
