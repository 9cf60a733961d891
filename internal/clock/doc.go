// Package clock is fine enough to time a short loop. On Windows Go's own clock is not: it moves in ticks of
// up to 16 ms.
package clock
