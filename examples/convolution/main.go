// Command convolution is a tiled direct convolution in caffe2's style. A context struct holds the
// arguments, and a function computes one tile of the output from them.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/pthreadpool/pthreadpool"
)

// convolutionContext holds the sizes and buffers of a convolution with stride 1 and no padding.
type convolutionContext struct {
	inputChannels, outputChannels int
	outputHeight, outputWidth     int
	kernelSize                    int

	input  []float32 // [input channel][y][x]
	kernel []float32 // [output channel][input channel][y][x]
	output []float32 // [output channel][y][x]
}

// computeConvolution computes one tile: rowCount rows of channelCount output channels. Tiles write
// to different parts of the output, so they need no lock.
func computeConvolution(c *convolutionContext, channelStart, rowStart, channelCount, rowCount int) {
	for channel := channelStart; channel < channelStart+channelCount; channel++ {
		for y := rowStart; y < rowStart+rowCount; y++ {
			for x := range c.outputWidth {
				c.output[(channel*c.outputHeight+y)*c.outputWidth+x] = c.pixel(channel, y, x)
			}
		}
	}
}

func (c *convolutionContext) pixel(outputChannel, y, x int) (sum float32) {
	size := c.kernelSize
	inputHeight, inputWidth := c.outputHeight+size-1, c.outputWidth+size-1
	for channel := range c.inputChannels {
		for dy := range size {
			weights := c.kernel[((outputChannel*c.inputChannels+channel)*size+dy)*size:][:size]
			pixels := c.input[(channel*inputHeight+y+dy)*inputWidth+x:][:size]
			for dx, weight := range weights {
				sum += weight * pixels[dx]
			}
		}
	}
	return sum
}

func convolve(pool *pthreadpool.Pool, c *convolutionContext) {
	const channelTile, rowTile = 4, 8
	pthreadpool.LegacyCompute2DTiled(pool, computeConvolution, c,
		c.outputChannels, c.outputHeight, channelTile, rowTile, pthreadpool.DisableDenormals)
}

// convolveSerially is the plain loop that convolve runs in parallel.
func convolveSerially(c *convolutionContext) (output []float32) {
	for channel := range c.outputChannels {
		for y := range c.outputHeight {
			for x := range c.outputWidth {
				output = append(output, c.pixel(channel, y, x))
			}
		}
	}
	return output
}

func randomContext(inputChannels, outputChannels, height, width, kernelSize int) *convolutionContext {
	random := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = rand.Float32() - 0.5
		}
		return values
	}
	return &convolutionContext{
		inputChannels: inputChannels, outputChannels: outputChannels,
		outputHeight: height, outputWidth: width, kernelSize: kernelSize,
		input:  random(inputChannels * (height + kernelSize - 1) * (width + kernelSize - 1)),
		kernel: random(outputChannels * inputChannels * kernelSize * kernelSize),
		output: make([]float32, outputChannels*height*width),
	}
}

func main() {
	// Zero asks for the default number of threads. If that fails, the pool is nil, and a nil pool
	// runs its loops serially.
	pool := pthreadpool.LegacyCreate(0)
	defer pthreadpool.LegacyDestroy(pool)

	c := randomContext(16, 30, 54, 54, 3)
	convolve(pool, c)
	if !slices.Equal(c.output, convolveSerially(c)) {
		log.Fatal("the parallel and serial convolutions differ")
	}
	fmt.Printf("%d outputs on %d threads equal the serial ones\n", len(c.output), pthreadpool.LegacyGetThreadsCount(pool))
}
