//go:build !race

package pooltest

const (
	raceEnabled   = false
	spinsPerYield = 1 << 17
)

func unseenByRaceDetector(synchronize func()) { synchronize() }
