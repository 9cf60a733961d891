package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// A chunk is its lane's size shifted right by one of these, and at least a tile.
// Chunks thus shrink towards the end, and the threads finish together.
const (
	takeAll     = 0  // while the caller of a solo loop sees no worker
	takeHalf    = 1  // usually
	takeQuarter = 2  // for a merged chunk, which cannot be given back
	takeEighth  = 3  // after giving back, since the tiles have turned out long
	takeOne     = 31 // at first, so that long tiles spread out from the start
)

// drainer is one thread's part in one loop.
type drainer struct {
	*loop
	lane, thread int
	victim       int // the lane to look at first when this one is empty
	ran, steals  uint32
	returned     bool
}

// work runs tiles until none is unclaimed, and returns how many. It leaves its
// own lane empty unless the loop has stopped.
func (l *loop) work(lane, thread int, tally *counters) (ran uint32) {
	d := drainer{loop: l, lane: lane, thread: thread, victim: lane}
	defer func() {
		if !d.returned {
			l.stop() // first, since taking the stack is slow
			l.fail(fault.Capture(recover()), nil)
		}
		tally.add(d.ran, d.steals)
	}()
	if l.flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}
	callstack.AsKernel(d.drain)
	d.returned = true
	return d.ran
}

func (d *drainer) drain() {
	l, own := d.loop, &d.lanes[d.lane]
	take, usually := uint32(takeOne), uint32(takeHalf)
	if l.merged {
		take, usually = takeQuarter, takeQuarter
	}
	for {
		word := own.span.Load()
		s := l.spanOf(d.lane, word)
		if s.size() == 0 {
			if d.ran == l.tiles || !d.steal() {
				return
			}
			if !l.merged {
				take = takeOne
			}
			continue
		}

		cut := s.next + max(s.size()>>take, 1)
		own.resetSignal(cut - s.next) // first, or it could undo a thief's request
		if !own.span.CompareAndSwap(word, l.pack(span{cut, s.end})) {
			continue
		}
		l.scheduler.note(eventClaim, d.thread)
		if l.stopped.Load() {
			return
		}
		chunk := Chunk{l.base + int(s.next), l.base + int(cut), &own.signal}
		next, err := l.body.Run(chunk, d.thread)
		d.ran += uint32(next - chunk.First)

		switch {
		case err != nil:
			l.stop()
			l.fail(nil, err)
			return
		case next < chunk.End:
			d.giveBack(uint32(chunk.End - next))
			usually, take = takeEighth, takeEighth
		case l.solo && d.ran == 1 && !l.lanes[1].seated.Load() && own.span.Load() == l.pack(span{1, l.tiles}):
			take = takeAll
		default:
			take = usually
		}
	}
}

// steal moves the back half of another lane into the thread's own, which is
// empty. It fails once it has seen every lane empty, and has then asked for
// the rest of every chunk.
func (d *drainer) steal() bool {
	for range d.laneCount {
		if d.victim != d.lane {
			if loot := d.rob(d.victim); loot.size() > 0 {
				d.steals++
				d.lanes[d.lane].span.Swap(d.pack(loot))
				// Others may have looked while the tiles were in neither lane.
				if d.solo && loot.size() > 1 {
					d.offer(d.thread)
				} else {
					d.caller.wake()
				}
				return true
			}
		}
		if d.victim++; d.victim == int(d.laneCount) {
			d.victim = 0
		}
	}
	for lane := range int(d.laneCount) {
		if lane != d.lane {
			d.lanes[lane].askBack()
		}
	}
	return false
}

func (d *drainer) rob(victim int) span {
	for !d.stopped.Load() {
		d.scheduler.note(eventProbe, d.thread)
		word := d.lanes[victim].span.Load()
		s := d.spanOf(victim, word)
		if s.size() == 0 {
			break
		}
		cut := s.next + s.size()/2
		if d.lanes[victim].span.CompareAndSwap(word, d.pack(span{s.next, cut})) {
			d.scheduler.note(eventSteal, d.thread)
			return span{cut, s.end}
		}
	}
	return span{}
}

// giveBack returns the last tiles of the thread's chunk to the front of its
// lane, where they came from: only this thread moves that end.
func (d *drainer) giveBack(tiles uint32) {
	d.lanes[d.lane].span.Add(-uint64(tiles))
	if !d.stopped.Load() {
		d.offer(d.thread)
	}
}

// offer calls back the threads that found nothing to do.
func (l *loop) offer(thread int) {
	for t := l.ticket(); !l.current.CompareAndSwap(uint64(t), uint64((t+ticketStep)|ticketOpen)); {
		t = l.ticket()
	}
	l.scheduler.note(eventTicket, thread)
	l.caller.wake()
	l.visitors.wake()
	l.summon(thread, nil)
}
