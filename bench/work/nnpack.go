package work

// These make layers of the real NNPACK, each on one square NCHW image. An input is an offset in the
// constants, or Previous.

// Image returns the offset of a new image.
func (m *Maker) Image(side, channels int) int { return m.values(side*side*channels, 1) }

// NNPACKConvolution is a convolution with ReLU, whose input is padded by half of the window.
func (m *Maker) NNPACKConvolution(input, side, inputs, outputs, window, stride int) Loop {
	fanIn := window * window * inputs
	return Loop{Shape: NNPACKConvolution, RangeI: side, RangeJ: outputs, Depth: inputs, Width: (side-1)/stride + 1,
		Window: window, Stride: stride, Input: input, Weights: m.values((fanIn+1)*outputs, 2/float64(fanIn))} // the biases are last
}

// NNPACKFullyConnected is a fully connected layer.
func (m *Maker) NNPACKFullyConnected(input, inputs, outputs int) Loop {
	return Loop{Shape: NNPACKFullyConnected, RangeJ: outputs, Depth: inputs, Width: 1, Input: input, Weights: m.values(inputs*outputs, 1/float64(inputs))}
}

// NNPACKPooling is a 2 × 2 max-pooling layer.
func (*Maker) NNPACKPooling(input, side, channels int) Loop {
	return Loop{Shape: NNPACKPooling, RangeI: side, RangeJ: channels, Width: side / 2, Input: input}
}

// NNPACKReLU is a ReLU layer.
func (*Maker) NNPACKReLU(input, side, channels int) Loop {
	return Loop{Shape: NNPACKReLU, RangeJ: channels, Width: side, Input: input}
}

// NNPACKSoftmax is a softmax of each row of a batch.
func (m *Maker) NNPACKSoftmax(batch, channels int) Loop {
	return Loop{Shape: NNPACKSoftmax, RangeI: batch, RangeJ: channels, Input: m.values(batch*channels, 1)}
}

// NNPACKProduct is a fully connected layer on a batch.
func (m *Maker) NNPACKProduct(batch, inputs, outputs int) Loop {
	return Loop{Shape: NNPACKProduct, RangeI: batch, RangeJ: outputs, Depth: inputs,
		Input: m.values(batch*inputs, 1), Weights: m.values(inputs*outputs, 1/float64(inputs))}
}
