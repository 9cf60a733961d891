package sched

import (
	"sync/atomic"
	"time"
)

// A block is sized by the tiles before it, so it may turn out to hold many slow ones. A thread
// that has been idle for a while says so, and the holder of a block then puts the tiles that it
// has not started back in its own share. The caller offers the finished places again.

// idleAfter is how long a thread has nothing to do before it says so. Most loops end sooner.
const idleAfter = 5 * time.Microsecond

// reportIdle may come late, when the record has another loop or none. That does no harm.
func (l *loop) reportIdle() {
	if l.signal.Load()&idleBit == 0 {
		l.signal.Or(idleBit)
	}
}

// reportIdle is called once after a loop, if the worker has found no other work.
func (w *worker) reportIdle(idle time.Duration) {
	l := w.runner.loop
	w.mayReportIdle = false
	uses := l.uses.Load()
	running := func() bool { return uses%2 == 1 && l.uses.Load() == uses }
	if running() && (idle >= idleAfter || !SpinWhile(running, idleAfter-idle)) {
		l.reportIdle()
	}
}

// tilesWereGivenBack reports whether the caller must make new offers.
func (l *loop) tilesWereGivenBack() bool {
	return l.signal.Load()&(givenBackBit|stopBit) == givenBackBit
}

// mustAnswer reports whether the thread has something to do about a signal before the tile next.
func (r *runner) mustAnswer(signal uint32, next int) bool {
	if signal&givenBackBit != 0 && r.place == 0 {
		return true
	}
	if signal&idleBit == 0 {
		return false
	}
	first, end := r.unitsToSpare(next)
	return first < end || r.loop.shares[r.place].hasTiles()
}

// unitsToSpare are those of the block that follow the one with the tile next. A block
// that is not timed is one tile or one call of the kernel, and has none.
func (r *runner) unitsToSpare(next int) (first, end int32) {
	if !r.cut.timed {
		return 0, 0
	}
	return int32(next>>r.cut.unitBits) + 1, int32((r.end-1)>>r.cut.unitBits) + 1
}

// answer follows a Body's return for mustAnswer. The thread still holds the rest of its block.
func (r *runner) answer(p *plan) {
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
		r.end = int(first) << r.cut.unitBits
		r.from = r.place
		r.pace.restart(&r.cut)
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
	// No other thread changes the word of a share that is empty and has its thread.
	atomic.SwapUint64(&s.word, seen&(offeredBit|workingBit)|pack(first, end))
	return true
}

// offerAgain has helpers come back to the places whose offers have ended, to take from the others.
func (l *loop) offerAgain(p *plan) {
	l.signal.And(^uint32(givenBackBit))
	l.emptied.clear()
	p.cut.firstShareTaken = false
	places := int(p.cut.places)
	for place := 1; place < places; place++ {
		if !l.shares[place].offered() {
			l.shares[place].offer(p, 0, 0)
		}
	}
	l.recruit(places)
}
