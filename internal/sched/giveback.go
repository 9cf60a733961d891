package sched

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// A block is sized by the tiles before it, so it may turn out to hold many slow ones. A thread
// that has been idle for a while says so, and the holder of a block then puts the tiles that it
// has not started back in its own share. The caller offers the finished places again.

// idleAfter is how long a thread has nothing to do before it says so. Most loops end sooner.
const idleAfter = 5 * time.Microsecond

// reportIdle asks the loop's threads to give tiles back. The call may come late, when the record
// has another loop or none, and that does no harm.
func (l *loop) reportIdle() {
	if l.signal.Load()&idleBit == 0 {
		l.signal.Or(idleBit)
	}
}

// reportIdle tells the worker's latest loop, if that is still running, that the worker has found no
// other work. It is called at most once after each loop.
func (w *worker) reportIdle(idle time.Duration) {
	l := w.runner.loop
	w.mayReportIdle = false
	uses := l.uses.Load()
	running := func() bool { return uses%2 == 1 && l.uses.Load() == uses }
	if running() && (idle >= idleAfter || !policy.SpinWhile(running, idleAfter-idle)) {
		l.reportIdle()
	}
}

// tilesWereGivenBack reports whether the caller must make new offers.
func (l *loop) tilesWereGivenBack() bool {
	return l.signal.Load()&(givenBackBit|stopBit) == givenBackBit
}

// mustRespond reports whether the thread must act on a signal before it runs the tile next. It must
// if it has tiles for an idle thread, or if it is the caller and tiles were given back.
func (r *runner) mustRespond(signal uint32, next int) bool {
	if signal&givenBackBit != 0 && r.place == 0 {
		return true
	}
	if signal&idleBit == 0 {
		return false
	}
	first, end := r.unitsToSpare(next)
	return first < end || r.loop.shares[r.place].hasTiles()
}

// unitsToSpare returns the units of the block that the thread can give back. It keeps the unit
// with the tile next. A block that is not timed is one call of the kernel, and has none to spare.
func (r *runner) unitsToSpare(next int) (first, end int32) {
	if !r.partition.timed {
		return 0, 0
	}
	return int32(next>>r.partition.unitBits) + 1, int32((r.end-1)>>r.partition.unitBits) + 1
}

// respond is called once the Body has returned because of mustRespond. The thread still holds the
// rest of its block.
func (r *runner) respond(p *plan) {
	l := r.loop
	r.interrupted = false
	if l.signal.Load()&idleBit != 0 {
		r.giveBack()
	}
	if r.place == 0 {
		l.offerAgain(p)
	} else {
		l.caller.wake()
	}
}

func (r *runner) giveBack() {
	l := r.loop
	share := &l.shares[r.place]
	first, end := r.unitsToSpare(r.first)
	if first < end && share.refill(first, end) {
		r.end = int(first) << r.partition.unitBits
		r.from = r.place
		r.sizer.restart(&r.partition)
	}
	if share.hasTiles() {
		l.signal.And(^uint32(idleBit))
		l.signal.Or(givenBackBit)
	}
}

// refill puts units in an empty share, and reports false if it is not empty. Only the thread at
// the share's place may call it.
func (s *share) refill(first, end int32) bool {
	seen := atomic.LoadUint64(&s.word)
	if hasTiles(seen) {
		return false
	}
	// A plain swap is safe: no other thread changes an empty share's word while this thread works at its
	// place.
	atomic.SwapUint64(&s.word, seen&(offeredBit|workingBit)|pack(first, end))
	return true
}

// offerAgain offers an empty share at each place whose offer has ended. The helpers that join then
// steal from the other shares.
func (l *loop) offerAgain(p *plan) {
	l.signal.And(^uint32(givenBackBit))
	l.emptied.clear()
	p.partition.firstShareTaken = false
	places := int(p.partition.places)
	for place := 1; place < places; place++ {
		if !l.shares[place].offered() {
			l.shares[place].offer(p, 0, 0)
		}
	}
	l.recruit()
}
