package operators

import (
	"math"

	"github.com/pthreadpool/pthreadpool"
)

// MaxPooling takes the largest pixel at each position of a window. Padding does not count as a
// pixel, and the window never reaches beyond the padding.
type MaxPooling struct {
	images
	kernels microkernels
}

// NewMaxPooling makes a max pooling for images of shape in. It pools each channel separately.
func NewMaxPooling(in Shape, window Window) (*MaxPooling, error) {
	m, err := newImages(in, window, in.Channels)
	if err != nil {
		return nil, err
	}
	return &MaxPooling{m, chosenKernels()}, nil
}

// Run pools input into output.
func (p *MaxPooling) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := p.bind(input, output); err != nil {
		return err
	}
	pthreadpool.LegacyCompute2D(pool, (*MaxPooling).poolPlane, p, p.in.Batch, p.in.Channels, flags)
	return nil
}

func (p *MaxPooling) poolPlane(image, channel int) {
	input, output := p.in.Plane(p.input, image, channel), p.out.Plane(p.output, image, channel)
	if p.window == (Window{Size: 2, Stride: 2}) && p.kernels.poolPairs != nil {
		for y := range p.out.Height {
			p.kernels.poolPairs(output[y*p.out.Width:][:p.out.Width], input[2*y*p.in.Width:], input[(2*y+1)*p.in.Width:])
		}
		return
	}
	for y := range p.out.Height {
		_, top, bottom := p.window.Clip(y, p.in.Height)
		for x := range p.out.Width {
			_, left, right := p.window.Clip(x, p.in.Width)
			largest := float32(math.Inf(-1))
			for row := top; row < bottom; row++ {
				for _, value := range input[row*p.in.Width:][left:right] {
					largest = max(largest, value)
				}
			}
			output[y*p.out.Width+x] = largest
		}
	}
}
