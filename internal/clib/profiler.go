package clib

// Go keeps a record for each C thread that has called it, and during a CPU profile that record has a
// timer for the thread. If the thread ends, the next C thread gets the record with the dead timer,
// and is missing from the profile. So the probe's thread stays until the profile is over.

// RetireThreads follows the end of that many C threads that have run Go code. During a CPU
// profile it starts as many threads, which take over their records and sleep until it is over.
func RetireThreads(count int) {
	if hasCrossed() { // or else the new threads could not call Go
		cStartPlaceholders(count)
	}
}
