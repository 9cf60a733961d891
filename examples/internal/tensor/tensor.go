// Package tensor makes and compares the data of the examples' tests.
package tensor

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Shape is the size of a batch of images.
type Shape struct{ Batch, Channels, Height, Width int }

// Pixels counts the values in one channel of one image.
func (s Shape) Pixels() int { return s.Height * s.Width }

// Len counts all the values.
func (s Shape) Len() int { return s.Batch * s.Channels * s.Pixels() }

// Window is the square that a convolution or a pooling slides over an image.
type Window struct{ Size, Stride, Padding int }

// Random returns n values between -scale and scale, fixed by the seed.
func Random(seed uint64, n int, scale float32) []float32 {
	source := rand.New(rand.NewPCG(seed, seed))
	values := make([]float32, n)
	for i := range values {
		values[i] = scale * (2*source.Float32() - 1)
	}
	return values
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
	if len(got) != len(want) {
		return fmt.Errorf("the result has %d values, but must have %d", len(got), len(want))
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

// ToNHWC reorders images of the given shape from NCHW.
func ToNHWC[T any](images []T, shape Shape) []T {
	reordered := make([]T, len(images))
	Transpose(reordered, images, shape.Channels, shape.Pixels())
	return reordered
}
