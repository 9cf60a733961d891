//go:build race

package pooltest

import "runtime"

const raceEnabled = true

// unseenByRaceDetector runs synchronize, and has the race detector ignore the order that it creates.
func unseenByRaceDetector(synchronize func()) {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	synchronize()
}
