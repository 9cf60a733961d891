package profile

import (
	"math"
	"time"
)

// This file looks for causes of waste in each call separately, and counts the calls that show each
// cause. Sums of times would mislead, since one thread that the operating system deschedules for a
// millisecond outweighs a thousand short calls.

const (
	// With less work than shortLoop, starting and ending a loop costs about as much as threads save.
	shortLoop = 2 * time.Microsecond
	// In a tile of under smallTile nanoseconds, the call of the kernel is a large part of the time.
	smallTile = 20
	// If a Go kernel calls C at least manyCallsOfC times in a loop, and more often than once in shortCallOfC,
	// then cgo itself is a large part of the time.
	manyCallsOfC = 32
	shortCallOfC = 200 * time.Nanosecond
)

// evidence counts the calls that showed one cause of waste, and averages a number that the advice
// quotes.
type evidence struct {
	calls int64
	logs  float64 // the sum of the logarithms of that number
}

func (e *evidence) add(number float64) {
	e.calls++
	e.logs += math.Log(max(number, 0.01))
}

// mean is the geometric mean, which a rare stall moves little.
func (e *evidence) mean() float64 { return math.Exp(e.logs / float64(e.calls)) }

// causes has one row's evidence for each cause of waste. The comments say which number each averages.
// Times are in nanoseconds.
type causes struct {
	short      evidence // the time of all the loop's tiles together
	smallTiles evidence // the time of a tile
	fewTiles   evidence // the number of threads that the loop could have had
	slowTile   evidence // how long each other thread waited for the last
	asleep     evidence // how much shorter the loop would have been with its workers awake

	// These count the calls that had the pool to themselves and kept several threads busy.
	busyLength, busyThreads evidence

	sharedCalls int64 // the calls that had a helper, since only those can show a slow tile

	serialWork  time.Duration // the least time that a recent call without a helper spent in tiles
	sinceSerial int           // the number of calls since serialWork was set
}

// judge adds the evidence of one call, which must have run all its tiles.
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
	if c.alone && u.threads > 1 && 5*u.busy > 4*time.Duration(u.threads)*c.length {
		e.busyLength.add(float64(c.length))
		e.busyThreads.add(float64(u.threads))
	}
	if e.wasDisturbed(u) {
		return
	}
	if u.threads > 1 {
		e.sharedCalls++
	}
	if c.alone && c.threads > 1 { // if other loops ran, a thread that seems idle may have been working on them
		e.judgeBalance(c, u)
		e.judgeSleep(c, u)
	}
}

// isShort reports whether a call had too little work to gain from threads. If the call had helpers and
// gained little from them, the bound is twice as high, because threads that claim tiles slow each other
// and so inflate the measured work.
func isShort(c call, u usage) bool {
	return u.busy < shortLoop || u.threads > 1 && u.busy < 2*shortLoop && 3*c.length > 2*u.busy
}

// wasDisturbed reports whether one of the call's threads was busy for longer than a single thread
// recently needed for the whole loop. No slow tile can explain that, but two threads on one core can.
// It also keeps serialWork up to date.
func (e *causes) wasDisturbed(u usage) bool {
	const lately = 64 // calls; older times are forgotten, since the work may depend on the data
	e.sinceSerial++
	known := e.serialWork > 0 && e.sinceSerial <= lately
	if u.threads == 1 && (!known || u.busy < e.serialWork) {
		e.serialWork, e.sinceSerial = u.busy, 0
	}
	return u.threads > 1 && known && u.longestBusy > e.serialWork+e.serialWork/4
}

// judgeBalance looks for threads that were idle at the end of a call, and decides whether too few tiles
// or one slow tile was the larger cause.
func (e *causes) judgeBalance(c call, u usage) {
	threads := time.Duration(c.threads)
	// If all tiles took the same time, the loop would end after this many rounds of one tile for each
	// thread. The last round may leave threads idle.
	rounds := (c.tiles-1)/c.threads + 1
	equalTiles := time.Duration(float64(u.busy) * float64(rounds) / float64(c.tiles))
	lostToFewTiles := equalTiles - u.busy/threads
	// A thread that began late also ends late, however equal the tiles are, so that delay is
	// subtracted.
	lostToSlowTile := (u.waitAtEnd-time.Duration(u.threads-1)*u.lastLeaverBegan)/threads - lostToFewTiles
	switch {
	case lostToSlowTile > lostToFewTiles && isMuch(lostToSlowTile, c.length):
		e.slowTile.add(float64(u.waitAtEnd) / float64(u.threads-1))
	case isMuch(lostToFewTiles, equalTiles):
		e.fewTiles.add(float64(c.threads))
	}
}

// judgeSleep looks for time that a call lost because sleeping workers came late or not at all, where
// a Section would have kept them awake.
func (e *causes) judgeSleep(c call, u usage) {
	absent := time.Duration(max(c.places()-u.threads, 0)) * c.length
	lost := (u.late + absent) / time.Duration(c.threads)
	if c.sleptForWantOfSection && c.places() > 1 && isMuch(lost, c.length) {
		e.asleep.add(float64(lost))
	}
}

// isMuch reports whether a loss is worth advice.
func isMuch(loss, total time.Duration) bool { return loss > total/6 && loss > shortLoop }
