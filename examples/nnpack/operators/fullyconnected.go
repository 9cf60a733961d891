package operators

import "github.com/pthreadpool/pthreadpool"

// FullyConnected is a dense layer with a batch size of 1.
type FullyConnected struct {
	inputs                      int
	kernel, bias, input, output []float32
}

// NewFullyConnected makes a dense layer. Its kernel has outputs × inputs values.
func NewFullyConnected(inputs, outputs int, kernel, bias []float32) (*FullyConnected, error) {
	if err := checkWeights(kernel, bias, outputs, inputs); err != nil {
		return nil, err
	}
	return &FullyConnected{inputs: inputs, kernel: kernel, bias: bias}, nil
}

// Run sets output to kernel·input + bias.
func (f *FullyConnected) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := checkBuffers(input, output, f.inputs, len(f.bias)); err != nil {
		return err
	}
	f.input, f.output = input, output
	pthreadpool.LegacyCompute1DTiled(pool, (*FullyConnected).multiply, f, len(output), cacheLine, flags)
	return nil
}

func (f *FullyConnected) multiply(first, rows int) {
	for row := first; row < first+rows; row++ {
		f.output[row] = dot(f.input, f.kernel[row*f.inputs:]) + f.bias[row]
	}
}
