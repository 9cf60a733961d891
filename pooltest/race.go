//go:build race

package pooltest

import "runtime"

const (
	raceEnabled   = true
	spinsPerYield = 1 << 13 // fewer, since the race detector makes each spin far slower
)

// unseenByRaceDetector calls synchronize, and hides from the race detector any happens-before order
// that the call creates.
func unseenByRaceDetector(synchronize func()) {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	synchronize()
}
