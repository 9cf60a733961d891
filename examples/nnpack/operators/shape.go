package operators

import (
	"errors"
	"fmt"
)

// maxCount keeps a buffer's size in bytes within a 32-bit int.
const maxCount = 1 << 28

// Shape is the size of a batch of images.
type Shape struct{ Batch, Channels, Height, Width int }

// Pixels counts the values in one channel of one image.
func (s Shape) Pixels() int { return s.Height * s.Width }

// Len counts all the values.
func (s Shape) Len() int { return s.Batch * s.Channels * s.Pixels() }

// Check returns an error if a dimension is under 1, or the shape has too many values.
func (s Shape) Check(name string) error {
	return checkDims(name, s.Batch, s.Channels, s.Height, s.Width)
}

// Plane returns one channel of one image from values, which are in NCHW order.
func (s Shape) Plane(values []float32, image, channel int) []float32 {
	return values[(image*s.Channels+channel)*s.Pixels():][:s.Pixels()]
}

// Window is the square that a convolution or a pooling slides over an image.
type Window struct{ Size, Stride, Padding int }

// Output returns the shape that results from sliding the window over in, with the given number of
// output channels.
func (w Window) Output(in Shape, channels int) (Shape, error) {
	if err := errors.Join(in.Check("the input"), checkDims("the window", w.Size, w.Size)); err != nil {
		return Shape{}, err
	}
	switch {
	case w.Stride < 1:
		return Shape{}, fmt.Errorf("the stride is %d, but must be at least 1", w.Stride)
	case w.Padding < 0 || w.Padding >= w.Size:
		return Shape{}, fmt.Errorf("the padding is %d, but must be 0 to %d", w.Padding, w.Size-1)
	case min(in.Height, in.Width)+2*w.Padding < w.Size:
		return Shape{}, fmt.Errorf("a window of %d does not fit an image of %d × %d with padding %d",
			w.Size, in.Height, in.Width, w.Padding)
	}
	positions := func(extent int) int { return (extent+2*w.Padding-w.Size)/w.Stride + 1 }
	out := Shape{in.Batch, channels, positions(in.Height), positions(in.Width)}
	return out, out.Check("the output")
}

// Clip returns where the window lies along one axis, for the given output position. The window
// starts at origin, which is negative if it lies in the padding. The pixels from first up to end
// are the part of the window that is inside the image.
func (w Window) Clip(position, extent int) (origin, first, end int) {
	origin = position*w.Stride - w.Padding
	return origin, max(origin, 0), min(origin+w.Size, extent)
}

// checkWeights returns an error unless kernel has outputs × dims values, and bias has one value for
// each output.
func checkWeights(kernel, bias []float32, outputs int, dims ...int) error {
	if err := checkDims("kernel", append([]int{outputs}, dims...)...); err != nil {
		return err
	}
	count := outputs
	for _, dim := range dims {
		count *= dim
	}
	return errors.Join(checkLen("kernel", kernel, count), checkLen("bias", bias, outputs))
}

// checkDims returns an error if a dimension is under 1, or their product is over maxCount.
func checkDims(name string, dims ...int) error {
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

// checkLen returns an error if a buffer has the wrong length.
func checkLen(name string, values []float32, want int) error {
	if len(values) != want {
		return fmt.Errorf("%s has %d values, but must have %d", name, len(values), want)
	}
	return nil
}
