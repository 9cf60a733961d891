//go:build !race

package pooltest

const (
	raceEnabled   = false
	spinsPerYield = 512
)

func unseenByRaceDetector(synchronize func()) { synchronize() }
