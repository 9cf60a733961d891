package operators

import (
	"errors"

	"github.com/pthreadpool/pthreadpool"
)

const (
	channelTile = 3  // output channels in a tile; mulTransposed is fastest on 3 rows at a time
	patchTile   = 64 // patches in a tile; their products fill whole cache lines
)

// Convolution is a 3 × 3 convolution with stride 1, computed by Winograd's algorithm F(2×2, 3×3).
// The output is divided into patches of 2 × 2 pixels. A patch takes 16 multiplications for each
// input channel, where a direct convolution takes 36.
type Convolution struct {
	images
	kernel, bias          []float32
	patchColumns, patches int

	kernels  transformed // output channels × input channels
	inputs   transformed // patches × input channels
	products transformed // output channels × patches

	image, element int // the image of the batch, and the element of the blocks, that the running loop works on
}

// NewConvolution makes a convolution. Its kernel has outputChannels × in.Channels × 3 × 3 values,
// and padding must be 0, 1 or 2.
func NewConvolution(in Shape, outputChannels, padding int, kernel, bias []float32) (*Convolution, error) {
	m, err := newImages(in, Window{Size: 3, Stride: 1, Padding: padding}, outputChannels)
	if err != nil {
		return nil, err
	}
	if err := checkWeights(kernel, bias, outputChannels, in.Channels, 3, 3); err != nil {
		return nil, err
	}
	c := &Convolution{images: m, kernel: kernel, bias: bias, patchColumns: (m.out.Width + 1) / 2}
	c.patches = (m.out.Height + 1) / 2 * c.patchColumns
	if err := errors.Join(
		c.kernels.allocate(outputChannels, in.Channels),
		c.inputs.allocate(c.patches, in.Channels),
		c.products.allocate(outputChannels, c.patches),
	); err != nil {
		return nil, err
	}
	return c, nil
}

// Run convolves input into output. As NNPACK does by default, it transforms the kernel again in
// every run, so the weights may change between runs.
func (c *Convolution) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := c.bind(input, output); err != nil {
		return err
	}
	pthreadpool.LegacyCompute2DTiled(pool, (*Convolution).transformKernels, c,
		c.out.Channels, c.in.Channels, channelTile, 4*cacheLine, flags)
	for c.image = range c.in.Batch {
		pthreadpool.LegacyCompute2DTiled(pool, (*Convolution).transformInputs, c,
			c.patches, c.in.Channels, 2, cacheLine, flags)
		for c.element = range elements {
			pthreadpool.LegacyCompute2DTiled(pool, (*Convolution).multiply, c,
				c.patches, c.out.Channels, patchTile, channelTile, flags)
		}
		pthreadpool.LegacyCompute2DTiled(pool, (*Convolution).transformOutputs, c,
			c.out.Channels, c.patches, channelTile, patchTile, flags)
	}
	return nil
}

func (c *Convolution) transformKernels(firstOutput, firstInput, outputs, inputs int) {
	var b block
	for out := firstOutput; out < firstOutput+outputs; out++ {
		for in := firstInput; in < firstInput+inputs; in++ {
			b.fromKernel((*[9]float32)(c.kernel[(out*c.in.Channels+in)*9:]))
			c.kernels.store(out, in, &b)
		}
	}
}

func (c *Convolution) transformInputs(firstPatch, firstChannel, patches, channels int) {
	for patch := firstPatch; patch < firstPatch+patches; patch++ {
		top, left := c.corner(patch)
		top, left = top-c.window.Padding, left-c.window.Padding
		for channel := firstChannel; channel < firstChannel+channels; channel++ {
			plane := c.in.Plane(c.input, c.image, channel)
			var b block
			for y := max(top, 0); y < min(top+4, c.in.Height); y++ {
				for x := max(left, 0); x < min(left+4, c.in.Width); x++ {
					b[(y-top)*4+x-left] = plane[y*c.in.Width+x]
				}
			}
			b.transformInput()
			c.inputs.store(patch, channel, &b)
		}
	}
}

func (c *Convolution) multiply(patch, channel, patches, channels int) {
	mulTransposed(
		c.products.matrix(c.element).From(channel, patch),
		c.kernels.matrix(c.element).From(channel, 0),
		c.inputs.matrix(c.element).From(patch, 0),
		channels, patches, c.in.Channels)
}

func (c *Convolution) transformOutputs(firstChannel, firstPatch, channels, patches int) {
	var b block
	for channel := firstChannel; channel < firstChannel+channels; channel++ {
		plane := c.out.Plane(c.output, c.image, channel)
		for patch := firstPatch; patch < firstPatch+patches; patch++ {
			c.products.load(channel, patch, &b)
			top, left := c.corner(patch)
			for at, value := range b.toOutput() {
				y, x := top+at/2, left+at%2
				if y < c.out.Height && x < c.out.Width {
					plane[y*c.out.Width+x] = value + c.bias[channel]
				}
			}
		}
	}
}

// corner returns the top left output pixel of a patch.
func (c *Convolution) corner(patch int) (top, left int) {
	return patch / c.patchColumns * 2, patch % c.patchColumns * 2
}
