package main

import (
	"slices"
	"time"
)

// distance says how far apart two cores are. A host may move a virtual machine's cores at any time,
// and a short loop costs much more on two cores that share no cache.
type distance int

const (
	unknown distance = iota
	near
	far
)

// The distance between cores matters only for loops that take less than shortLoop.
const shortLoop = 30 * us

func distanceOf(roundTrip float64) distance {
	switch {
	case roundTrip == 0:
		return unknown
	case time.Duration(roundTrip) < *farFlag:
		return near
	}
	return far
}

// ranAt reports whether the cores were at distance d both before and after the slice.
func (r reading) ranAt(d distance) bool {
	return distanceOf(r.tripBefore) == d && distanceOf(r.tripAfter) == d
}

// ratiosAt returns a's time divided by b's, for each round in which both ran at distance d.
func (c *benchCase) ratiosAt(d distance, a, b string) (kept series) {
	ofA, ofB := c.readings[c.best(a)], c.readings[c.best(b)]
	for round, ratio := range c.ratios(a, b) {
		if ofA[round].ranAt(d) && ofB[round].ranAt(d) {
			kept = append(kept, ratio)
		}
	}
	return kept
}

// hasShortLoops reports whether the fastest contender's mean time for a loop is under shortLoop.
func (c *benchCase) hasShortLoops() bool {
	return slices.ContainsFunc(c.contenders, func(name string) bool {
		return c.times(name).median()/float64(c.loops()) < float64(shortLoop)
	})
}

// roundTrips returns the round trip time before each slice that began at distance d.
func (r results) roundTrips(d distance) (trips series) {
	for _, c := range r {
		for _, readings := range c.readings {
			for _, reading := range readings {
				if distanceOf(reading.tripBefore) == d {
					trips = append(trips, reading.tripBefore)
				}
			}
		}
	}
	return trips
}
