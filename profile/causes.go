package profile

import (
	"math"
	"time"
)

// This file judges each call by itself. Sums over all calls would not do, since one thread that
// the system sets aside for a millisecond outweighs a thousand short calls.

const (
	// shortLoop is the serial time under which starting and ending a loop costs about what threads save.
	shortLoop = 2 * time.Microsecond
	// smallTile is the time of a tile of which its call is a large part, in nanoseconds.
	smallTile = 20
)

// evidence is the calls in which one cause of waste showed.
type evidence struct {
	calls int64
	logs  float64 // the sum of the logarithms of the number that the advice gives
}

func (e *evidence) add(number float64) {
	e.calls++
	e.logs += math.Log(max(number, 0.01))
}

// mean is geometric, so that a rare stall moves it little.
func (e *evidence) mean() float64 { return math.Exp(e.logs / float64(e.calls)) }

// causes is the evidence of one row. Its times are in nanoseconds.
type causes struct {
	short      evidence // the loop's work
	smallTiles evidence // the time of a tile
	fewTiles   evidence // the threads that the loop could have had
	slowTile   evidence // the wait of each other thread
	asleep     evidence // by how much the loop would have been shorter

	sharedCalls int64 // only a call that had a helper can show a slow tile

	serialWork  time.Duration // the least of the recent calls that had no helper
	sinceSerial int           // calls since that one
}

// judge is for a call that ran all its tiles.
func (e *causes) judge(c call, u usage) {
	if isShort(c, u) {
		if c.places() > 1 {
			e.short.add(float64(u.busy))
		}
		return
	}
	perTile := float64(u.busy) / float64(c.kernelCalls)
	if !c.merged && perTile < smallTile {
		e.smallTiles.add(perTile)
	}
	if e.wasDisturbed(u) {
		return
	}
	if u.threads > 1 {
		e.sharedCalls++
	}
	if c.alone && c.threads > 1 { // otherwise an idle thread may have had other work
		e.judgeBalance(c, u)
		e.judgeSleep(c, u)
	}
}

// isShort allows a shared loop more if it gained little, since threads that claim tiles slow each other.
func isShort(c call, u usage) bool {
	return u.busy < shortLoop || u.threads > 1 && u.busy < 2*shortLoop && 3*c.length > 2*u.busy
}

// wasDisturbed reports whether a thread was busy for longer than one thread lately needed for the
// whole loop. No tile explains that, but two threads on one core do.
func (e *causes) wasDisturbed(u usage) bool {
	const lately = 64 // calls; the work may depend on the data
	e.sinceSerial++
	known := e.serialWork > 0 && e.sinceSerial <= lately
	if u.threads == 1 && (!known || u.busy < e.serialWork) {
		e.serialWork, e.sinceSerial = u.busy, 0
	}
	return u.threads > 1 && known && u.longestBusy > e.serialWork+e.serialWork/4
}

func (e *causes) judgeBalance(c call, u usage) {
	threads := time.Duration(c.threads)
	// Equal tiles would end after this many rounds, and the last round may leave threads idle.
	rounds := (c.tiles-1)/c.threads + 1
	equalTiles := time.Duration(float64(u.busy) * float64(rounds) / float64(c.tiles))
	lostToFewTiles := equalTiles - u.busy/threads
	// A thread that came late also ends late, however equal the tiles are.
	lostToSlowTile := (u.waitAtEnd-time.Duration(u.threads-1)*u.lastCame)/threads - lostToFewTiles
	switch {
	case lostToSlowTile > lostToFewTiles && isMuch(lostToSlowTile, c.length):
		e.slowTile.add(float64(u.waitAtEnd) / float64(u.threads-1))
	case isMuch(lostToFewTiles, equalTiles):
		e.fewTiles.add(float64(c.threads))
	}
}

func (e *causes) judgeSleep(c call, u usage) {
	absent := time.Duration(max(c.places()-u.threads, 0)) * c.length
	lost := (u.late + absent) / time.Duration(c.threads)
	if c.asleep && c.places() > 1 && isMuch(lost, c.length) {
		e.asleep.add(float64(lost))
	}
}

// isMuch reports whether a loss is worth advice.
func isMuch(loss, total time.Duration) bool { return loss > total/6 && loss > shortLoop }
