package pooltest

import (
	"fmt"
	"math"
)

// Number is the type of the elements of a result.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

func isNaN[E Number](value E) bool { return math.IsNaN(float64(value)) }

func sameBits[E Number](got, want E) bool {
	// Converting to float64 keeps the sign of a zero and the payload of a NaN, which == ignores. But it
	// rounds large integers, so the values are compared too.
	return math.Float64bits(float64(got)) == math.Float64bits(float64(want)) && (got == want || isNaN(got))
}

func within[E Number](allowed float64, got, want E) bool {
	return got == want || isNaN(got) && isNaN(want) || distance(got, want) <= allowed
}

func distance[E Number](a, b E) float64 {
	rounded := math.Abs(float64(a) - float64(b))
	if rounded == 0 { // large integers may round to the same float64
		return float64(max(a, b) - min(a, b))
	}
	return rounded
}

func largestFinite[E Number](values []E) (largest float64) {
	for _, value := range values {
		size := math.Abs(float64(value))
		if size > largest && !math.IsInf(size, 0) {
			largest = size
		}
	}
	return largest
}

func allNaN[E Number](values []E) bool {
	for _, value := range values {
		if !isNaN(value) {
			return false
		}
	}
	return true
}

func checkTolerance(tolerance float64) error {
	if tolerance < 0 || math.IsNaN(tolerance) || math.IsInf(tolerance, 0) {
		return fmt.Errorf("the tolerance is %v, but must be finite and not negative", tolerance)
	}
	return nil
}

// compare describes the first difference from the serial result, or returns nil if there is none.
func compare[E Number](got, serial []E, matches func(got, want E) bool) *mistake {
	if len(got) != len(serial) {
		return mistakef("the result has %d values where the serial one has %d", len(got), len(serial))
	}
	for i := range got {
		if matches(got[i], serial[i]) {
			continue
		}
		if isNaN(got[i]) && isNaN(serial[i]) {
			return mistakef("index %d is a NaN with other bits than the NaN in the serial result", i)
		}
		return mistakef("index %d is %v where the serial result has %v", i, got[i], serial[i])
	}
	return nil
}
