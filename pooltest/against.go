package pooltest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pthreadpool/pthreadpool"
)

// CheckAgainst fails the test unless run writes want to out, on a nil pool and on each pool of [Check].
// Want usually comes from the C original of a port. An element may differ from it by tolerance times the
// largest finite magnitude in want.
//
// Out has the length of want, and is filled with garbage before each call. A kernel that works in place
// must copy its input there first. Guard zones lie before out and after it, the second within its capacity.
//
// A failure says whether values were left unwritten, were added to, are NaN or merely differ, or whether the
// kernel wrote outside out. It also names the tiles that wrote the value.
func CheckAgainst[E Number](t testing.TB, want []E, tolerance float64, run func(pool *pthreadpool.Pool, out []E)) {
	t.Helper()
	report(t, checkAgainst(want, tolerance, run))
}

func checkAgainst[E Number](want []E, tolerance float64, run func(*pthreadpool.Pool, []E)) result {
	switch err := checkTolerance(tolerance); {
	case err != nil:
		return result{err: err}
	case run == nil:
		return result{err: errNilRun}
	case allNaN(want):
		return result{err: errors.New("want has no values but NaN, so there is nothing to compare")}
	}
	o := newOutput(slices.Clone(want), tolerance)
	try := func(pool *pthreadpool.Pool) *mistake {
		run(pool, o.refill())
		return o.inspect()
	}
	m := catch(try, nil)
	if m != nil {
		return result{err: fmt.Errorf("%s, on a nil pool%s", m.text, locate(try, variation{threads: 1}, 0, m))}
	}
	return checkSimulations(try)
}

// leastGuard is the length of a guard zone beside an empty output. The zones grow with the output, since a
// last tile may overrun by whole rows.
const leastGuard = 1024

// output is the buffer that a kernel writes: a guard zone, the values, and another guard zone.
type output[E Number] struct {
	buffer, garbage []E
	want            []E
	start           int     // of the values in the buffer
	allowed         float64 // the greatest distance from a wanted value
}

func newOutput[E Number](want []E, tolerance float64) *output[E] {
	const vectorAlignment = 64 // in elements; C kernels may need an aligned output
	guard := (leastGuard + len(want)) / vectorAlignment * vectorAlignment
	largest := largestFinite(want)
	o := &output[E]{want: want, start: guard, allowed: tolerance * largest}
	o.buffer = pthreadpool.Scratch[E](nil, 2*guard+len(want))[0]
	o.garbage = make([]E, len(o.buffer))
	random := rand.New(rand.NewPCG(1, 1))
	for i := range o.garbage {
		o.garbage[i] = garbage[E](random, largest+o.allowed)
	}
	// Random garbage may by chance equal the right value, or be too small to show in a sum. Such garbage is
	// drawn again.
	const tries = 64
	for i, value := range want {
		at := &o.garbage[guard+i]
		for try := 0; try < tries && (within(o.allowed, *at, value) || within(o.allowed, *at+value, value)); try++ {
			*at = garbage[E](random, largest+o.allowed)
		}
	}
	return o
}

// garbage returns any integer, or a float of either sign that is several times as large as limit.
func garbage[E Number](random *rand.Rand, limit float64) E {
	isInteger := E(1)/2 == 0
	if isInteger {
		return E(random.Uint64())
	}
	if limit == 0 {
		limit = 1
	}
	return E(math.Copysign(limit*(4+random.Float64()), random.NormFloat64()))
}

// refill fills the whole buffer with garbage, and returns the part that the kernel should write.
func (o *output[E]) refill() []E {
	copy(o.buffer, o.garbage)
	return o.buffer[o.start:][:len(o.want)]
}

// elementFault is what is wrong with one element. If an output has several kinds, the last in this list is
// reported, since it may be the cause of the others.
type elementFault int

const (
	noFault elementFault = iota
	different
	notANumber
	unwritten
	addedTo
	overrun
)

// faultAt takes an index in the output. Those of the guard zones are negative, or past its end.
func (o *output[E]) faultAt(index int) elementFault {
	got, before := o.buffer[o.start+index], o.garbage[o.start+index]
	if index < 0 || index >= len(o.want) {
		if got == before {
			return noFault
		}
		return overrun
	}
	want := o.want[index]
	rounding := 0.0 // of a sum that began with the garbage
	if E(1)/2 != 0 {
		rounding = 1e-4 * math.Abs(float64(before))
	}
	switch {
	case within(o.allowed, got, want):
		return noFault
	case got == before:
		return unwritten
	case isNaN(got):
		return notANumber
	case within(o.allowed+rounding, got, before+want):
		return addedTo
	}
	return different
}

// inspect returns what is wrong with the buffer, or nil.
func (o *output[E]) inspect() *mistake {
	var worst elementFault
	var index, count int
	for i := -o.start; i < len(o.buffer)-o.start; i++ {
		fault := o.faultAt(i)
		if fault > worst {
			worst, index, count = fault, i, 0
		}
		if fault == worst {
			count++
		}
	}
	if worst == noFault {
		return nil
	}
	if worst == unwritten && index > 0 { // no tile wrote that one, so the tile before it is the best clue
		return o.watching(index-1, o.describe(worst, index, count))
	}
	return o.watching(index, o.describe(worst, index, count))
}

func (o *output[E]) describe(fault elementFault, index, count int) string {
	if fault == overrun {
		return fmt.Sprintf("overrun: the kernel wrote %d values outside out, the first at index %d of %d", count, index, len(o.want))
	}
	some := fmt.Sprintf("%d of %d values", count, len(o.want))
	got, want := o.buffer[o.start+index], o.want[index]
	switch fault {
	case unwritten:
		return fmt.Sprintf("unwritten: %s still hold their garbage, the first at index %d", some, index)
	case addedTo:
		return fmt.Sprintf("added to: the kernel added to the garbage in %s and did not set them, the first at index %d", some, index)
	case notANumber:
		return fmt.Sprintf("NaN: %s are NaN, the first at index %d where want has %v", some, index, want)
	}
	return fmt.Sprintf("different: %s are more than %.3g off, and index %d is %v where want has %v", some, o.allowed, index, got, want)
}

func (o *output[E]) watching(index int, text string) *mistake {
	value := &o.buffer[o.start+index]
	var seen E
	changed := func() bool {
		isNew := !sameBits(*value, seen)
		seen = *value
		return isNew
	}
	return &mistake{text: text, index: index, changed: changed}
}
