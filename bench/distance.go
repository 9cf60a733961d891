package main

import (
	"slices"
	"time"
)

// distance says how far apart the cores were. A host moves a virtual machine's cores
// at will, and a short loop costs much more between two that share no cache.
type distance int

const (
	unknown distance = iota
	near
	far
)

// shortLoop is the length under which the cores' distance shows in a loop's time.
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

// ranAt says that the cores were at that distance both before and after the slice.
func (r reading) ranAt(d distance) bool {
	return distanceOf(r.tripBefore) == d && distanceOf(r.tripAfter) == d
}

// ratiosAt are a's time over b's, in the rounds in which both ran at that distance.
func (c *benchCase) ratiosAt(d distance, a, b string) (kept series) {
	ofA, ofB := c.readings[c.best(a)], c.readings[c.best(b)]
	for round, ratio := range c.ratios(a, b) {
		if ofA[round].ranAt(d) && ofB[round].ranAt(d) {
			kept = append(kept, ratio)
		}
	}
	return kept
}

// hasShortLoops goes by the mean time of a loop, for whichever contender is fastest.
func (c *benchCase) hasShortLoops() bool {
	return slices.ContainsFunc(c.contenders, func(name string) bool {
		return c.times(name).median()/float64(c.loops()) < float64(shortLoop)
	})
}

// roundTrips are those of all slices that began at that distance.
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
