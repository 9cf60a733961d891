package operators

import "github.com/pthreadpool/pthreadpool"

// BatchedMatMul computes a batch of matrix products a·bᵀ, as attention does for its scores.
type BatchedMatMul struct{ matrices }

// NewBatchedMatMul makes the operator for an a of batch × m × k values and a b of batch × n × k
// values.
func NewBatchedMatMul(batch, m, n, k int) (*BatchedMatMul, error) {
	operands, err := newMatrices(batch, m, n, k)
	if err != nil {
		return nil, err
	}
	return &BatchedMatMul{operands}, nil
}

// Run writes the products to c, which has batch × m × n values.
func (p *BatchedMatMul) Run(pool *pthreadpool.Pool, a, b, c []float32) error {
	if err := p.bind(a, b, c); err != nil {
		return err
	}
	pthreadpool.LegacyCompute3DTiled(pool, (*BatchedMatMul).multiply, p, p.batch, p.m, p.n, 1, 6, 2*cacheLine, flags)
	return nil
}

func (p *BatchedMatMul) multiply(item, row, column, _, rows, columns int) {
	p.multiplyTile(Matrix{Values: p.b[item*p.n*p.k:], Stride: p.k}, item*p.m+row, column, rows, columns)
}

// Depthwise convolves each channel of a batch with a kernel of its own.
type Depthwise struct {
	images
	kernel, bias []float32
}

// NewDepthwise makes a depthwise convolution. Its kernel has in.Channels × window.Size ×
// window.Size values.
func NewDepthwise(in Shape, window Window, kernel, bias []float32) (*Depthwise, error) {
	m, err := newImages(in, window, in.Channels)
	if err != nil {
		return nil, err
	}
	if err := checkWeights(kernel, bias, in.Channels, window.Size, window.Size); err != nil {
		return nil, err
	}
	return &Depthwise{m, kernel, bias}, nil
}

// Run convolves input into output.
func (d *Depthwise) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := d.bind(input, output); err != nil {
		return err
	}
	pthreadpool.LegacyCompute4DTiled(pool, (*Depthwise).convolve, d,
		d.out.Batch, d.out.Channels, d.out.Height, d.out.Width, 1, 2, 8, 2*cacheLine, flags)
	return nil
}

func (d *Depthwise) convolve(image, firstChannel, firstY, firstX, _, channels, height, width int) {
	taps := d.window.Size * d.window.Size
	for channel := firstChannel; channel < firstChannel+channels; channel++ {
		input, output := d.in.Plane(d.input, image, channel), d.out.Plane(d.output, image, channel)
		for y := firstY; y < firstY+height; y++ {
			for x := firstX; x < firstX+width; x++ {
				output[y*d.out.Width+x] = d.bias[channel] + d.pixel(input, d.kernel[channel*taps:], y, x)
			}
		}
	}
}

func (d *Depthwise) pixel(input, kernel []float32, y, x int) (sum float32) {
	originY, top, bottom := d.window.Clip(y, d.in.Height)
	originX, left, right := d.window.Clip(x, d.in.Width)
	for row := top; row < bottom; row++ {
		weights := kernel[(row-originY)*d.window.Size+left-originX:]
		for i, value := range input[row*d.in.Width:][left:right] {
			sum += weights[i] * value
		}
	}
	return sum
}
