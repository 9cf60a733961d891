package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// work runs blocks at a place: those of its share, and then those of the others.
// It closes the loop once it finds none. Only a worker, w, may stop sooner.
func (l *loop) work(place int, tally *counters, w *worker) {
	var tiles, steals, probes int
	returned := false
	defer func() {
		if !returned {
			l.stop() // first, since taking the stack is slow
			l.fail(fault.Capture(recover()), nil)
		}
		tally.add(tiles, steals, probes)
	}()
	if l.flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}

	// A copy, since every helper that comes or goes takes the original's line away.
	body, cut := l.body, l.cut
	block := Block{signal: &l.signal, contexts: l.contexts}
	for from := place; l.signal.Load() != signalStopped; {
		if from != place {
			probes++
		}
		if block.First, block.End = l.claim(&cut, from, from == place); block.First < block.End {
			next, err := block.First, block.contexts.Err()
			if err == nil {
				next, err = body.Run(block, place)
			}
			if err == nil && next < block.End {
				err = block.contexts.Err()
			}
			if err != nil {
				l.fail(nil, err)
			}
			if tiles += next - block.First; from != place {
				steals++
			}
			if w != nil && w.calledAway(l) {
				break
			}
		} else if from = l.unclaimed.next(from); from < 0 {
			l.close()
			break
		}
	}
	returned = true
}

// help is the stay of a helper that has joined l, up to and including its leaving.
// Mark and tally are the helper's own.
func (l *loop) help(preferred int, mark *marks.Mark, tally *counters, w *worker) {
	place, before := l.takePlace(preferred), tally.tiles.Load()
	mark.Outer = l.mark
	defer func() {
		mark.Outer = nil
		l.shares[place].occupied.Store(false)
		l.leave(tally.tiles.Load() != before)
	}()
	l.work(place, tally, w)
}
