// Package tensor is what the examples share: buffers, shapes, checks of sizes
// and the serial inner products that their tiles call.
package tensor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
)

// Line is the number of float32 values in a 64-byte cache line.
const Line = 16

// maxCount keeps a buffer's size in bytes within a 32-bit int.
const maxCount = 1 << 28

// Aligned returns n zeros that share no cache line with other data.
func Aligned(n int) []float32 {
	buffer := make([]float32, RoundUp(n, Line)+Line)
	skip := int(-reflect.ValueOf(buffer).Pointer() % 64 / 4)
	return buffer[skip : skip+n : skip+n]
}

// RoundUp is the first multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// Random returns n aligned values between -scale and scale, fixed by the seed.
func Random(seed uint64, n int, scale float32) []float32 {
	source := rand.New(rand.NewPCG(seed, seed))
	values := Aligned(n)
	for i := range values {
		values[i] = scale * (2*source.Float32() - 1)
	}
	return values
}

// CheckDims reports dimensions that no buffer can have.
func CheckDims(name string, dims ...int) error {
	count := 1
	for _, dim := range dims {
		if dim < 1 {
			return fmt.Errorf("%s has dimensions %v, but each must be at least 1", name, dims)
		}
		if dim > maxCount/count {
			return fmt.Errorf("%s has dimensions %v, which make more than %d values", name, dims, maxCount)
		}
		count *= dim
	}
	return nil
}

// CheckLen reports a buffer of the wrong length.
func CheckLen(name string, values []float32, want int) error {
	if len(values) != want {
		return fmt.Errorf("%s has %d values, but must have %d", name, len(values), want)
	}
	return nil
}

// Widen converts values for a float64 reference.
func Widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, value := range values {
		wide[i] = float64(value)
	}
	return wide
}

// Compare reports the first value that is further from its reference than
// float32 rounding explains: 1e-5 of the largest reference value.
func Compare(want []float64, got []float32) error {
	if err := CheckLen("the result", got, len(want)); err != nil {
		return err
	}
	tolerance := 0.0
	for _, value := range want {
		tolerance = max(tolerance, 1e-5*math.Abs(value))
	}
	for i, value := range want {
		if distance := math.Abs(value - float64(got[i])); math.IsNaN(distance) || distance > tolerance {
			return fmt.Errorf("value %d is %g, but should be %g ± %.1g", i, got[i], value, tolerance)
		}
	}
	return nil
}

// Transpose writes the transposes of source's rows × columns matrices to target.
func Transpose[T any](target, source []T, rows, columns int) {
	for first := 0; first < len(source); first += rows * columns {
		for row := range rows {
			for column, value := range source[first+row*columns:][:columns] {
				target[first+column*rows+row] = value
			}
		}
	}
}
