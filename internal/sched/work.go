package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// runner is the progress of the thread at one place of a loop. Only that thread uses it.
type runner struct {
	loop  *loop
	place int

	worker     *worker // nil for a caller
	cut        cut
	pace       pace
	from       int // the share that it claims from
	first, end int // the block that it claimed last
	steals     int
	probes     int
}

// work runs the block that r holds, and then further ones until no share has any. Only a
// worker may stop sooner.
func (r *runner) work(p *plan, tally *counters) {
	l, tiles, returned := r.loop, 0, false
	defer func() {
		if !returned {
			l.stop() // first, since taking the stack is slow
			l.fail(fault.Capture(recover()), nil)
		}
		tally.add(tiles, r.steals, r.probes)
	}()
	if p.flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}
	block := Block{signal: &l.stopped, runner: r}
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
	}
	returned = true
}

// begin readies r for a loop.
func (r *runner) begin(c cut, w *worker) {
	r.cut, r.from, r.steals, r.probes = c, r.place, 0, 0
	if r.worker != w {
		r.worker = w
	}
	r.pace.begin(&c)
}

// claim follows a block. It takes the next, and reports whether there was one.
func (r *runner) claim() bool {
	r.pace.update(&r.cut, r.end-r.first)
	if r.worker != nil && r.worker.calledAway(r.loop) {
		r.first = r.end
		return false
	}
	return r.take()
}

// take claims a block from the thread's own share, or once that is empty from another's.
func (r *runner) take() bool {
	for l := r.loop; r.from >= 0; r.from = l.nextShare(r.from, r.place, int(r.cut.places)) {
		own := r.from == r.place
		if !own {
			r.probes++
		}
		first, end := l.shares[r.from].claim(r.cut.minBlock, r.pace.most, own)
		if first < end {
			r.first, r.end = r.cut.tilesOf(first, end)
			if !own {
				r.steals++
			}
			return true
		}
	}
	r.first = r.end
	return false
}

// help is the stay of a helper that has joined l, up to and including its leaving.
// Mark and tally are the helper's own.
func (l *loop) help(preferred int, mark *marks.Mark, tally *counters, w *worker) {
	plan := l.plan
	place, before := l.takePlace(preferred, int(plan.places)), tally.tiles.Load()
	r := &l.shares[place].runner
	mark.Outer = l.mark
	defer func() {
		mark.Outer = nil
		if r.from < 0 {
			l.close()
		} else if l.load().open() { // or else nobody needs the place before the caller frees it
			l.shares[place].occupied.Store(false)
		}
		l.leave(tally.tiles.Load() != before)
	}()
	r.begin(plan.cut, w)
	r.take()
	r.work(&plan, tally)
}
