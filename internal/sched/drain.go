package sched

import "github.com/pthreadpool/pthreadpool/internal/fault"

const (
	// A thread's first chunk is one tile, so that long tiles spread out from
	// the start. Each later one may be this many times larger.
	chunkGrowth = 8

	// In company, a thread claims at most this fraction of its lane. Chunks
	// thus shrink towards the end, and the threads finish together.
	chunkFraction = 3
)

// drainer is one thread's part in one loop.
type drainer struct {
	*loop
	lane, thread int
	victim       int    // the lane to look at first when this one is empty
	ceiling      uint32 // on the next chunk
	alone        bool   // the caller, for as long as it has seen no worker
	ran, steals  uint32
}

// work runs tiles until none is unclaimed, and reports whether it ran any. It
// leaves its own lane empty unless the loop has stopped.
func (l *loop) work(lane, thread int, tally *counters) bool {
	d := drainer{loop: l, lane: lane, thread: thread, victim: lane, ceiling: 1, alone: lane == 0}
	returned := false
	defer func() {
		if !returned {
			l.stop() // first, since taking the stack is slow
			l.fail(fault.Capture(recover()), nil)
		}
		tally.add(d.ran, d.steals)
	}()
	asKernel(l.flags, d.drain)
	returned = true
	return d.ran > 0
}

func (d *drainer) drain() {
	for {
		tiles, claimed, ok := d.claim()
		if !ok {
			tiles, claimed, ok = d.steal()
		}
		if !ok || d.stopped.Load() {
			return
		}
		d.run(tiles, claimed)
	}
}

func (d *drainer) run(tiles span, claimed uint64) {
	chunk := Chunk{d.base + int(tiles.next), d.base + int(tiles.end), &d.lanes[d.lane].span, claimed}
	next, err := d.body.Run(chunk, d.thread)
	d.ran += uint32(next - chunk.First)
	d.ceiling = min(d.ceiling*chunkGrowth, roundTiles)
	if err != nil {
		d.stop()
		d.fail(nil, err)
	} else if next < chunk.End {
		d.giveBack(uint32(chunk.End - next))
	}
}

// split cuts the next chunk off the front of s. A chunk of several tiles never
// empties s, so a thief can always call its thread back by taking the rest.
func (d *drainer) split(s span) (chunk, rest span) {
	// Lane 1 stands for all workers: it is the first to be woken.
	d.alone = d.alone && !d.lanes[1].seated.Load()
	size := s.size() / chunkFraction
	switch {
	case d.merged: // as large as it may be, since nothing can shorten it later
	case d.alone:
		size = min(s.size()-1, d.ceiling)
	default:
		size = min(size, d.ceiling)
	}
	cut := s.next + max(size, 1)
	return span{s.next, cut}, span{cut, s.end}
}

// claim takes a chunk from the thread's own lane.
func (d *drainer) claim() (chunk span, claimed uint64, ok bool) {
	for {
		word, s, _ := d.read(d.lane)
		if s.size() == 0 {
			return span{}, 0, false
		}
		chunk, rest := d.split(s)
		claimed = pack(d.epoch, rest)
		if d.lanes[d.lane].span.CompareAndSwap(word, claimed) {
			d.scheduler.note(eventClaim, d.thread)
			return chunk, claimed, true
		}
	}
}

// steal moves tiles from another lane into the thread's own, which is empty,
// and claims a chunk of them. It fails once it has seen every lane empty.
func (d *drainer) steal() (chunk span, claimed uint64, ok bool) {
	for range d.laneCount {
		if d.victim != d.lane {
			if loot := d.rob(d.victim); loot.size() > 0 {
				d.steals++
				chunk, rest := d.split(loot)
				claimed = pack(d.epoch, rest)
				d.lanes[d.lane].span.Store(claimed)
				if rest.size() > 0 {
					d.caller.wake() // it may have looked while the tiles were in neither lane
				}
				return chunk, claimed, true
			}
		}
		if d.victim++; d.victim == int(d.laneCount) {
			d.victim = 0
		}
	}
	return span{}, 0, false
}

// rob takes the back half of a lane. A caller that is still alone takes all of
// an untouched one; its worker, should it come, will steal in turn.
func (d *drainer) rob(victim int) span {
	for {
		d.scheduler.note(eventProbe, d.thread)
		word, s, touched := d.read(victim)
		if s.size() == 0 {
			return span{}
		}
		cut := s.next
		if d.alone = d.alone && !touched; !d.alone {
			cut += s.size() / 2
			d.ceiling = 1
		}
		if d.lanes[victim].span.CompareAndSwap(word, pack(d.epoch, span{s.next, cut})) {
			d.scheduler.note(eventSteal, d.thread)
			return span{cut, s.end}
		}
	}
}

// giveBack returns the last tiles of the thread's chunk to the front of its
// lane, where they came from: only this thread moves that end.
func (d *drainer) giveBack(tiles uint32) {
	d.alone, d.ceiling = false, 1
	word := d.lanes[d.lane].span.Add(-uint64(tiles))
	if s, _ := unpack(d.epoch, word); s.size() == tiles && !d.stopped.Load() {
		// The lane was empty, so the thieves may have gone.
		d.current.Add(uint64(ticketStep))
		d.scheduler.note(eventTicket, d.thread)
		d.caller.wake()
		d.summon(d.thread, nil)
	}
}
