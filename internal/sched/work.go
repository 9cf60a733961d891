package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// work runs blocks at a place: those of its share, and then those of the others. It closes
// the loop once it finds none. Only a worker, w, may stop sooner. Each thread has its own copy
// of the plan, since any helper that comes or goes takes the original's cache line away.
func (l *loop) work(p *plan, place int, tally *counters, w *worker) {
	var tiles, steals, probes int
	returned := false
	defer func() {
		if !returned {
			l.stop() // first, since taking the stack is slow
			l.fail(fault.Capture(recover()), nil)
		}
		tally.add(tiles, steals, probes)
	}()
	if p.flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}

	block := Block{signal: &l.signal, contexts: l.contexts}
	pace := newPace(&p.cut)
	for from := place; l.signal.Load() != signalStopped; {
		if from != place {
			probes++
		}
		if block.First, block.End = l.claim(&p.cut, pace.most, from, from == place); block.First == block.End {
			if from = l.nextShare(from); from < 0 {
				l.close()
				break
			}
			continue
		}
		if tiles += l.runBlock(p.body, &block, place); from != place {
			steals++
		}
		if pace.update(&p.cut, block.End-block.First); w != nil && w.calledAway(l) {
			break
		}
	}
	returned = true
}

// runBlock returns how many tiles ran. It fails the loop if that is not all.
func (l *loop) runBlock(body Body, block *Block, place int) (tiles int) {
	next, err := block.First, block.contexts.Err()
	if err == nil {
		next, err = body.Run(*block, place)
	}
	if err == nil && next < block.End {
		err = block.contexts.Err()
	}
	if err != nil {
		l.fail(nil, err)
	}
	return next - block.First
}

// help is the stay of a helper that has joined l, up to and including its leaving.
// Mark and tally are the helper's own.
func (l *loop) help(preferred int, mark *marks.Mark, tally *counters, w *worker) {
	plan := l.plan
	place, before := l.takePlace(preferred, int(plan.places)), tally.tiles.Load()
	mark.Outer = l.mark
	defer func() {
		mark.Outer = nil
		if l.load().open() { // or else nobody needs the place before the caller frees it
			l.shares[place].occupied.Store(false)
		}
		l.leave(tally.tiles.Load() != before)
	}()
	l.work(&plan, place, tally, w)
}
