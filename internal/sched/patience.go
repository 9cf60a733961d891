package sched

import "time"

// Joining a loop moves some ten cache lines between two cores, and only a loop
// that lasts longer gains from it. So that callers of tiny loops keep their
// lines, a worker that has met several in a row holds back: it naps between
// looks, and joins only once loops have become slow. This affects speed alone.
const (
	shortLoopsToHoldBack = 3

	// A move takes several times longer between chiplets or sockets than within
	// one, and the system may shift a thread at any time.
	joinsPerMeasurement       = 16
	shortestMove, longestMove = 20 * time.Nanosecond, 250 * time.Nanosecond
)

type patience struct {
	shortLoops int
	nap        time.Duration // the last one
	joins      uint
	move       time.Duration // of one line
}

func (p *patience) eager() bool { return p.shortLoops < shortLoopsToHoldBack }

// worthJoining is the serial time from which a loop gains: twice what a join
// costs in instructions and in moves.
func (p *patience) worthJoining() time.Duration { return 600*time.Nanosecond + 8*p.move }

// slowEnough reports whether to join a slot in which so many loops have begun
// since the last look.
func (p *patience) slowEnough(loops uint64) bool {
	return p.eager() || time.Duration(loops)*p.worthJoining() < p.nap
}

// nextNap grows for as long as loops keep coming, since each look costs their
// caller a move.
func (p *patience) nextNap(found finding) time.Duration {
	if found == nothing {
		p.nap = 0
	}
	p.nap = min(max(2*p.nap, p.worthJoining()), 8*p.worthJoining())
	return p.nap
}

// judge takes note of a loop that the worker joined or missed, and of how much
// of its share it ran: time spent fighting over a few tiles gains nothing. A loop
// that it joined while holding back was long enough, however little was left.
func (p *patience) judge(took time.Duration, shares float64) {
	if float64(took)*shares >= float64(p.worthJoining()) || !p.eager() {
		p.shortLoops, p.nap = 0, 0
	} else {
		p.shortLoops++
	}
}

// timedJoin is l.join, which moves the seat's line from the caller.
func (p *patience) timedJoin(l *loop, lane int) bool {
	if p.joins++; p.joins%joinsPerMeasurement != 1 && p.eager() {
		return l.join(lane)
	}
	before, start := now(), now()
	joined := l.join(lane)
	took := now() - start - (start - before) // less the clock's own time
	p.move = max((3*p.move+min(max(took, 0), longestMove))/4, shortestMove)
	return joined
}
