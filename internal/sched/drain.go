package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// drainer is one thread's stay in one loop.
type drainer struct {
	*loop
	*plan        // the loop's latest, or a worker's copy of it
	lane, thread int
	victim       int // the lane to look at first when this one is empty
	ran, steals  uint32

	ownLaneOnly bool
	underWay    bool // the first of the lane's present tiles has run
	gaveBack    bool
	returned    bool
}

// work runs tiles until it finds none to claim. It leaves the thread's own lane
// empty unless the loop has stopped.
func (d *drainer) work(tally *counters) {
	defer func() {
		if !d.returned {
			d.abort(recover())
		}
		tally.add(d.ran, d.steals)
	}()
	if d.flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}
	callstack.AsKernel(d.drain)
	d.returned = true
}

func (d *drainer) drain() {
	own := &d.lanes[d.lane]
	for {
		word := own.span.Load()
		s := d.spanOf(d.lane, word)
		if s.size() == 0 {
			if d.ownLaneOnly || d.ran == d.tiles || !d.steal() {
				return
			}
			continue
		}
		cut := s.next + d.chunkSize(s.size())
		own.resetSignal(cut - s.next) // first, or it could undo a thief's request
		if own.span.CompareAndSwap(word, d.pack(span{cut, s.end})) && !d.run(span{s.next, cut}) {
			return
		}
	}
}

// chunkSize is how many of its lane's tiles a thread claims. Each claim stalls
// the CPU's pipeline, so there are few; the last are small, so that the threads
// finish together.
func (d *drainer) chunkSize(tiles uint32) uint32 {
	switch {
	case d.merged: // it cannot be given back
		return max(tiles/4, 1)
	case !d.underWay: // so that long tiles spread out from the start
		return 1
	case d.gaveBack: // the tiles have turned out long
		return max(tiles/8, 1)
	}
	return max(tiles*7/8, 1)
}

// run runs a chunk that the thread has claimed, and reports whether the loop goes on.
func (d *drainer) run(s span) bool {
	d.scheduler.note(eventClaim, d.thread)
	if d.stopped.Load() {
		return false
	}
	chunk := Chunk{d.base + int(s.next), d.base + int(s.end), &d.lanes[d.lane].signal}
	next, err := d.body.Run(chunk, d.thread)
	d.ran, d.underWay = d.ran+uint32(next-chunk.First), true
	if err != nil || next < chunk.End {
		d.gaveBack = true
		d.cutShort(d.lane, d.thread, chunk.End-next, err)
	}
	return err == nil
}
