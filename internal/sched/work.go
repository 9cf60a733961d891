package sched

import (
	"runtime/debug"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// runner is one thread's progress through a loop. Only that thread uses it.
type runner struct {
	worker *worker // nil for a caller

	loop       *loop
	place      int
	partition  partition
	sizer      blockSizer
	from       int // the share that it claims from, or -1 once it has found all empty
	first, end int // the tiles of the block that it claimed last
	steals     int

	interrupted bool // the Body has returned from the middle of a block, to respond to a signal
}

func (r *runner) begin(l *loop, place int, p *plan) {
	r.loop, r.place, r.partition = l, place, p.partition
	r.from, r.steals = place, 0
	var clock time.Duration
	if r.worker != nil {
		clock = r.worker.clock
	} else if place == 0 {
		clock = l.policy.LoopStart()
	}
	r.sizer.begin(&r.partition, clock)
}

// work runs the block that r holds, and then claims and runs further blocks until every share is
// empty. A worker may also leave early. It returns how many tiles it ran, and adds them to tally.
func (r *runner) work(p *plan, tally *counters) (tiles int) {
	l, returned := r.loop, false
	block := Block{First: r.first, signal: &l.signal, runner: r}
	defer func() {
		if !returned {
			l.stop() // before Capture, which takes long to copy the stack
			l.fail(r.capture(recover()), nil)
			tiles += r.first - block.First // the blocks that ended before the failure still count
		}
		tally.add(tiles, r.steals)
	}()
	if p.floatMode != cpu.CurrentFloatMode() {
		defer cpu.SetFloatMode(p.floatMode).Restore()
	}
	if p.canEnd {
		block.signal, block.contexts = alwaysRaised, l.contexts
	}
	for r.first < r.end && !block.Stopped() {
		block.First, block.End = r.first, r.end
		next, err := p.body.Run(block, r.place)
		tiles += next - block.First
		if err != nil {
			l.fail(nil, err)
		}
		if r.interrupted {
			r.respond(p)
		}
	}
	returned = true
	return tiles
}

func (r *runner) capture(recovered any) *fault.PanicError {
	if r.place == 0 {
		return fault.CaptureOnCaller(recovered)
	}
	return fault.Capture(recovered)
}

// mustReturnFor reports whether a signal makes the Body return before it runs the tile next.
func (r *runner) mustReturnFor(signal uint32, next int) bool {
	if signal&stopBit != 0 {
		return true
	}
	if r.mustRespond(signal, next) {
		r.first, r.interrupted = next, true
	}
	return r.interrupted
}

// claim is called at the end of a block. It takes the next block, and reports whether there was one.
func (r *runner) claim() bool {
	due := r.sizer.due(r.end - r.first)
	if r.worker != nil {
		if due {
			r.worker.readClock()
		}
		// With no tiles left the worker finishes as usual. Leaving its offer open would call another worker for nothing.
		if r.worker.shouldLeave() && r.anyTilesLeft() {
			r.first = r.end
			return false
		}
	} else if due {
		r.readClockAsCaller()
	}
	return r.take()
}

func (r *runner) anyTilesLeft() bool {
	for place := range int(r.partition.places) {
		if r.loop.shares[place].hasTiles() {
			return true
		}
	}
	return false
}

// readClockAsCaller is called between blocks, about once in each blockTime. A caller that helps an inner
// loop is not at place 0, and may not use that loop's policy.
func (r *runner) readClockAsCaller() {
	l, clock := r.loop, policy.Now()
	r.sizer.measure(&r.partition, clock)
	// The caller of a short loop gives way only after the loop, when it no longer holds up other Legacy loops.
	isLong := clock-r.sizer.began >= policy.GiveWayAfter
	if isLong && r.place == 0 && l.policy.MustGiveWay(clock) {
		policy.GiveWayAsCaller()
	}
}

// take claims a block from the thread's own share, or once that is empty from another's.
func (r *runner) take() bool {
	for l := r.loop; r.from >= 0; r.from = l.nextShare(&r.partition, r.from, r.place) {
		own := r.from == r.place
		first, end := l.shares[r.from].claim(r.partition.minBlock, r.sizer.most, own)
		if first < end {
			r.first, r.end = r.partition.tilesOf(first, end)
			if !own {
				r.steals++
			}
			return true
		}
	}
	r.first = r.end
	return false
}

// help runs tiles of a loop that the helper has joined, and then leaves the loop. The mark and the
// tally belong to the helper.
func (r *runner) help(at position, mark *marks.Mark, tally *counters) {
	l, share := at.loop, at.share()
	p := share.plan
	mark.Outer = l.mark
	ownSetting := debug.SetPanicOnFault(p.panicOnFault)
	defer func() { // also if a kernel calls runtime.Goexit
		if r.from < 0 || l.stopped() {
			share.finish()
		} else {
			share.abandon()
		}
		l.caller.wakeIfAwaiting(at.place)
		mark.Outer = nil
		debug.SetPanicOnFault(ownSetting)
	}()
	if p.hasContexts && r.worker != nil {
		l.contexts.setLabels()
	}
	r.begin(l, at.place, &p)
	r.take()
	r.work(&p, tally)
}
