//go:build !race

package pooltest

const raceEnabled = false

func unseenByRaceDetector(synchronize func()) { synchronize() }
