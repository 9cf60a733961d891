// Package reference computes the examples' operators from their definitions, serially and in
// float64, for the tests to compare with. Images are in NCHW order. The functions do not check
// their sizes.
package reference

import (
	"math"
	"slices"

	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

// MatMul multiplies the m × k matrix a by the k × n matrix b.
func MatMul(a, b []float32, m, n, k int) []float64 {
	c := make([]float64, m*n)
	for at := range c {
		for p := range k {
			c[at] += float64(a[at/n*k+p]) * float64(b[p*n+at%n])
		}
	}
	return c
}

// FullyConnected computes weights·x + bias for each vector x in input. Each x has
// len(weights)/len(bias) values.
func FullyConnected(input []float64, weights, bias []float32) (output []float64) {
	for x := range slices.Chunk(input, len(weights)/len(bias)) {
		for row := range bias {
			sum := float64(bias[row])
			for i, value := range x {
				sum += float64(weights[row*len(x)+i]) * value
			}
			output = append(output, sum)
		}
	}
	return output
}

// Convolution convolves each image with a kernel of len(bias) × in.Channels × w.Size × w.Size
// values.
func Convolution(input []float64, in tensor.Shape, w tensor.Window, kernel, bias []float32) (output []float64) {
	taps := w.Size * w.Size
	for image := range slices.Chunk(input, in.Channels*in.Pixels()) {
		for out := range bias {
			output = append(output, slide(in, w, float64(bias[out]), func(sum float64, pixel, tap int) float64 {
				for channel := range in.Channels {
					sum += image[channel*in.Pixels()+pixel] * float64(kernel[(out*in.Channels+channel)*taps+tap])
				}
				return sum
			})...)
		}
	}
	return output
}

// Depthwise convolves each channel with a kernel of its own.
func Depthwise(input []float64, in tensor.Shape, w tensor.Window, kernel, bias []float32) (output []float64) {
	one, taps := tensor.Shape{Batch: 1, Channels: 1, Height: in.Height, Width: in.Width}, w.Size*w.Size
	for plane := range in.Batch * in.Channels {
		pixels, channel := input[plane*in.Pixels():][:in.Pixels()], plane%in.Channels
		output = append(output, Convolution(pixels, one, w, kernel[channel*taps:], bias[channel:channel+1])...)
	}
	return output
}

// MaxPooling takes the largest pixel at each position of the window. Padding does not count as a
// pixel.
func MaxPooling(input []float64, in tensor.Shape, w tensor.Window) (output []float64) {
	for plane := range slices.Chunk(input, in.Pixels()) {
		output = append(output, slide(in, w, math.Inf(-1), func(largest float64, pixel, _ int) float64 {
			return max(largest, plane[pixel])
		})...)
	}
	return output
}

// slide moves the window over one channel of an image. At each position, it folds the pixels under
// the window into one value. A tap is the index of a pixel within the window.
func slide(in tensor.Shape, w tensor.Window, initial float64, fold func(value float64, pixel, tap int) float64) (plane []float64) {
	for top := -w.Padding; top+w.Size <= in.Height+w.Padding; top += w.Stride {
		for left := -w.Padding; left+w.Size <= in.Width+w.Padding; left += w.Stride {
			value := initial
			for tap := range w.Size * w.Size {
				y, x := top+tap/w.Size, left+tap%w.Size
				if y >= 0 && y < in.Height && x >= 0 && x < in.Width {
					value = fold(value, y*in.Width+x, tap)
				}
			}
			plane = append(plane, value)
		}
	}
	return plane
}

// ReLU replaces negative values with 0.
func ReLU(input []float64) (output []float64) {
	for _, value := range input {
		output = append(output, max(value, 0))
	}
	return output
}

// Softmax normalizes each row of the given length.
func Softmax(input []float64, channels int) (output []float64) {
	for row := range slices.Chunk(input, channels) {
		for _, value := range row {
			sum := 0.0
			for _, other := range row {
				sum += math.Exp(other - value)
			}
			output = append(output, 1/sum)
		}
	}
	return output
}

// GRU returns the state after each input, from a state of zeros. The gates are
// in the order reset, update, candidate.
func GRU(inputs []float64, inputWeights, recurrentWeights, inputBias, recurrentBias []float32) (states []float64) {
	hidden := len(inputBias) / 3
	state := make([]float64, hidden)
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	for input := range slices.Chunk(inputs, hidden) {
		x, h := FullyConnected(input, inputWeights, inputBias), FullyConnected(state, recurrentWeights, recurrentBias)
		for i := range state {
			reset, update := sigmoid(x[i]+h[i]), sigmoid(x[hidden+i]+h[hidden+i])
			state[i] = (1-update)*math.Tanh(x[2*hidden+i]+reset*h[2*hidden+i]) + update*state[i]
		}
		states = append(states, state...)
	}
	return states
}
