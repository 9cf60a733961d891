package operators

import (
	"math"
	"slices"

	"github.com/pthreadpool/pthreadpool"
)

// reluTile is large because each value takes almost no time.
const reluTile = 4096

// ReLU replaces negative values with 0.
type ReLU struct {
	length        int
	kernels       microkernels
	input, output []float32
}

// NewReLU makes a ReLU for the given number of values.
func NewReLU(length int) (*ReLU, error) {
	if err := checkDims("the input", length); err != nil {
		return nil, err
	}
	return &ReLU{length: length, kernels: chosenKernels()}, nil
}

// Run applies the ReLU to input. Input and output may be the same slice.
func (r *ReLU) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := checkBuffers(input, output, r.length, r.length); err != nil {
		return err
	}
	r.input, r.output = input, output
	pthreadpool.LegacyCompute1DTiled(pool, (*ReLU).rectify, r, r.length, reluTile, flags)
	return nil
}

func (r *ReLU) rectify(first, count int) {
	r.kernels.rectify(r.output[first:][:count], r.input[first:][:count])
}

func rectify(output, input []float32) {
	for i, value := range input {
		output[i] = max(value, 0)
	}
}

// NNPACK gives each row of a softmax a tile. Here short rows share one, of about softmaxTile values.
const softmaxTile, maxSoftmaxRows = 512, 16

// Softmax turns each row of a batch into probabilities.
type Softmax struct {
	batch, channels int
	kernels         microkernels
	input, output   []float32
}

// NewSoftmax makes a softmax for batch rows, each of channels values.
func NewSoftmax(batch, channels int) (*Softmax, error) {
	if err := checkDims("the input", batch, channels); err != nil {
		return nil, err
	}
	return &Softmax{batch: batch, channels: channels, kernels: chosenKernels()}, nil
}

// Run applies the softmax to each row of input. Input and output may be the same slice.
func (s *Softmax) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := checkBuffers(input, output, s.batch*s.channels, s.batch*s.channels); err != nil {
		return err
	}
	s.input, s.output = input, output
	rows := min(1+softmaxTile/s.channels, maxSoftmaxRows)
	pthreadpool.LegacyCompute1DTiled(pool, (*Softmax).normalize, s, s.batch, rows, flags)
	return nil
}

func (s *Softmax) normalize(first, rows int) {
	input, output := Matrix{s.input, s.channels}, Matrix{s.output, s.channels}
	s.kernels.softmax(output.From(first, 0), input.From(first, 0), rows)
}

func softmax(output, input Matrix, rows int) {
	for n := range rows {
		softmaxRow(output.Row(n, output.Stride), input.Row(n, input.Stride))
	}
}

func softmaxRow(output, input []float32) {
	largest, sum := slices.Max(input), 0.0 // subtracting the largest keeps Exp from overflowing
	for i, value := range input {
		power := math.Exp(float64(value - largest))
		output[i] = float32(power)
		sum += power
	}
	scale := float32(1 / sum)
	for i := range output {
		output[i] *= scale
	}
}
