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

// Random returns n values between -scale and scale. The same seed always gives the same values.
func Random(seed uint64, n int, scale float32) []float32 {
	source := rand.New(rand.NewPCG(seed, seed))
	values := make([]float32, n)
	for i := range values {
		values[i] = scale * (2*source.Float32() - 1)
	}
	return values
}

// Widen converts values to float64, for use with package reference.
func Widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, value := range values {
		wide[i] = float64(value)
	}
	return wide
}

// Narrow rounds the results of package reference to float32.
func Narrow(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for i, value := range values {
		narrow[i] = float32(value)
	}
	return narrow
}

// Compare returns an error for the first value of got that differs from want by more than float32
// rounding explains. The tolerance is 1e-5 times the largest magnitude in want.
func Compare(want []float64, got []float32) error {
	if len(got) != len(want) {
		return fmt.Errorf("the result has %d values, but must have %d", len(got), len(want))
	}
	tolerance := 0.0
	for _, value := range want {
		tolerance = max(tolerance, 1e-5*math.Abs(value))
	}
	for i, value := range want {
		distance := math.Abs(value - float64(got[i]))
		if math.IsNaN(distance) || distance > tolerance {
			return fmt.Errorf("value %d is %g, but should be %g ± %.1g", i, got[i], value, tolerance)
		}
	}
	return nil
}

// Transpose treats source as a series of rows × columns matrices, and writes the transpose of each
// to target.
func Transpose[T any](target, source []T, rows, columns int) {
	for first := 0; first < len(source); first += rows * columns {
		for row := range rows {
			for column, value := range source[first+row*columns:][:columns] {
				target[first+column*rows+row] = value
			}
		}
	}
}

// ToNHWC returns a copy of NCHW images in NHWC order.
func ToNHWC[T any](images []T, shape Shape) []T {
	reordered := make([]T, len(images))
	Transpose(reordered, images, shape.Channels, shape.Pixels())
	return reordered
}
