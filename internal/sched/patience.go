package sched

import "time"

// Joining a loop moves several cache lines between cores, so a short loop may
// be faster without help. How short depends on the machine and on where the
// system has put the threads. So in a run of short loops a worker tries both:
// it takes turns at helping and at holding back, and makes those turns longer
// in which the loops follow each other faster. This affects speed alone.
const (
	longLoop = 4 * time.Microsecond // gains from help even between chiplets

	// A worker that holds back looks this seldom, since each look costs the
	// caller a line. It joins only a loop that began before its last look.
	nap = 2 * longLoop

	leastJoins, leastNaps = 16, 2 // in a turn
	mostDoublings         = 6
)

type patience struct {
	holdsBack bool
	lead      int // by how many doublings helping is ahead

	helpedPace, alonePace time.Duration // from one loop to the next, in the last turn of each kind

	// Of this turn.
	start time.Duration
	steps int    // joins or naps
	loops uint64 // that have begun
}

func (p *patience) beginTurn(holdsBack bool, clock time.Duration) {
	p.holdsBack, p.start, p.steps, p.loops = holdsBack, clock, 0, 0
}

// afterLoop follows a loop that the worker joined, or was too late for.
func (p *patience) afterLoop(took, clock time.Duration) {
	switch {
	case took >= longLoop:
		p.beginTurn(false, clock)
	case p.holdsBack:
		p.endTurn(clock)
	default:
		p.step(leastJoins<<max(p.lead, 0), clock)
	}
}

func (p *patience) afterNap(clock time.Duration) { p.step(leastNaps<<max(-p.lead, 0), clock) }

// step leaves a turn's first one untimed: it still has loops of the turn before.
func (p *patience) step(timed int, clock time.Duration) {
	if p.steps++; p.steps == 1 {
		p.start, p.loops = clock, 0
	} else if p.steps > timed {
		p.endTurn(clock)
	}
}

func (p *patience) endTurn(clock time.Duration) {
	pace := (clock - p.start) / time.Duration(max(p.loops, 1))
	if p.holdsBack {
		p.alonePace = pace
	} else {
		p.helpedPace = pace
	}
	if p.helpedPace < p.alonePace {
		p.lead = min(p.lead+1, mostDoublings)
	} else {
		p.lead = max(p.lead-1, -mostDoublings)
	}
	p.beginTurn(!p.holdsBack, clock)
}
