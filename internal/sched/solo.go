package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// After this many loops in a row have ended before any worker came, the next is
// solo. It is published like any other, but laid out for its caller to finish in
// the fewest steps: that holds the first tile from the start, and has all the
// others in its own lane. A worker that does come has to steal.
const soloAfter = 3

func (l *loop) maySolo(job Job) bool {
	return l.unhelped == soloAfter && !job.Merged && job.Tiles <= roundTiles && l.scheduler.shift.Load() != nil
}

// leadSolo is lead for a solo loop. The caller runs the first tile and then,
// unless a worker has come, all the others as one chunk.
func (l *loop) leadSolo(body Body, job Job, lanes int) {
	l.lanes[0].resetSignal(uint32(job.Tiles - 1)) // for both chunks
	l.publish(body, job, 0, lanes, true)
	if l.scheduler.anyAway() {
		l.summon(0, nil) // no visit, since this thread holds a tile
	}
	if job.Flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}
	callstack.AsKernel(func() {
		if l.stopped.Load() {
			return
		}
		p, own := &l.latest, &l.lanes[0]
		word, end := own.span.Load(), 1
		next, err := p.body.Run(Chunk{0, end, &own.signal}, 0)
		alone := err == nil && !p.touched(word) && !l.lanes[1].seated.Load()
		if alone && own.span.CompareAndSwap(word, p.pack(span{p.tiles, p.tiles})) && !l.stopped.Load() {
			end = int(p.tiles)
			next, err = p.body.Run(Chunk{1, end, &own.signal}, 0)
		}
		l.counters.tiles.Add(uint64(next)) // all before it have run here
		if err != nil || next < end {
			l.cutShort(0, 0, end-next, err)
		}
		if next < int(p.tiles) {
			l.unhelped = 0
			l.workAsCaller()
		}
	})
	l.finish()
}
