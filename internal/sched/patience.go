package sched

import "time"

// Joining a loop moves some ten cache lines between two cores, and only a loop
// that lasts longer gains from it. So that callers of tiny loops keep their
// lines, a worker that has joined several in a row holds back: it looks seldom,
// and joins only a loop that it sees twice. This affects speed alone.
const (
	shortLoopsToHoldBack = 2

	// In units of patience.move.
	worthJoining = 16
	holdBackFor  = 22

	// A move takes several times longer between chiplets or sockets than within
	// one, and the system may shift a thread at any time.
	joinsPerMeasurement       = 16
	shortestMove, longestMove = 40 * time.Nanosecond, 250 * time.Nanosecond
)

type patience struct {
	shortLoops int
	joins      uint
	move       time.Duration // of one line
}

func (p *patience) eager() bool             { return p.shortLoops < shortLoopsToHoldBack }
func (p *patience) holdBack() time.Duration { return holdBackFor * p.move }

// judge takes note of a join. A loop that the worker saw twice was long
// enough, however little of it was left.
func (p *patience) judge(ranTiles bool, took time.Duration) {
	if ranTiles && took >= worthJoining*p.move || !p.eager() {
		p.shortLoops = 0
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
