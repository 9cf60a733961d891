//go:build race

package pooltest

import "runtime"

const (
	raceEnabled   = true
	spinsPerYield = 1 << 13 // the race detector makes each far slower
)

// unseenByRaceDetector runs synchronize, and has the race detector ignore the order that it creates.
func unseenByRaceDetector(synchronize func()) {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	synchronize()
}
