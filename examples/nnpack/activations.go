package main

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
	input, output []float32
}

// NewReLU makes a ReLU for the given number of values.
func NewReLU(length int) (*ReLU, error) {
	if err := checkDims("the input", length); err != nil {
		return nil, err
	}
	return &ReLU{length: length}, nil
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
	output := r.output[first:][:count]
	for i, value := range r.input[first:][:count] {
		output[i] = max(value, 0)
	}
}

// Softmax turns each row of a batch into probabilities.
type Softmax struct {
	batch, channels int
	input, output   []float32
}

// NewSoftmax makes a softmax for batch rows, each of channels values.
func NewSoftmax(batch, channels int) (*Softmax, error) {
	if err := checkDims("the input", batch, channels); err != nil {
		return nil, err
	}
	return &Softmax{batch: batch, channels: channels}, nil
}

// Run applies the softmax to each row of input. Input and output may be the same slice.
func (s *Softmax) Run(pool *pthreadpool.Pool, input, output []float32) error {
	if err := checkBuffers(input, output, s.batch*s.channels, s.batch*s.channels); err != nil {
		return err
	}
	s.input, s.output = input, output
	pthreadpool.LegacyParallelize1D(pool, (*Softmax).normalize, s, s.batch, flags)
	return nil
}

func (s *Softmax) normalize(row int) {
	input, output := s.input[row*s.channels:][:s.channels], s.output[row*s.channels:][:s.channels]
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
