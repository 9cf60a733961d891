package sched

// steal moves the back half of another lane into the thread's own, which is
// empty. It fails once it has seen every lane empty.
func (d *drainer) steal() bool {
	for !d.stopped.Load() {
		word, s := d.findVictim()
		if s.size() == 0 {
			break
		}
		loot := span{s.next + s.size()/2, s.end}
		if !d.lanes[d.victim].span.CompareAndSwap(word, d.pack(span{s.next, loot.next})) {
			continue
		}
		d.scheduler.note(eventSteal, d.thread)
		d.steals++
		d.underWay = false
		d.lanes[d.lane].span.Swap(d.pack(loot))
		if s.size() > 1 && d.othersMayStayAway() {
			d.offer(d.thread)
		} else {
			d.caller.wake()
		}
		return true
	}
	return false
}

// othersMayStayAway follows a steal. Workers do not come to a closed loop, nor
// to a solo one in which they have no share. And if the victim's lane is empty by
// now, they may have looked while the loot was in neither lane, and gone.
func (d *drainer) othersMayStayAway() bool {
	return d.solo || !d.ticket().open() || d.spanOf(d.victim, d.lanes[d.victim].span.Load()).size() == 0
}

// findVictim moves victim to a lane that has tiles, and returns them. If it
// sees none, it asks for the rest of every chunk. It needs no seat.
func (d *drainer) findVictim() (word uint64, s span) {
	for range d.laneCount {
		if d.victim != d.lane {
			d.scheduler.note(eventProbe, d.thread)
			word = d.lanes[d.victim].span.Load()
			if s = d.spanOf(d.victim, word); s.size() > 0 {
				return word, s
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
	return 0, span{}
}

// cutShort follows a chunk that failed, or that a signal ended. The tiles that
// are left go back to the front of the lane, where they came from: only the
// lane's thread moves that end.
func (l *loop) cutShort(lane, thread, left int, err error) {
	if err != nil {
		l.stop()
		l.fail(nil, err)
	} else if !l.stopped.Load() {
		l.lanes[lane].span.Add(-uint64(left))
		l.offer(thread)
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
