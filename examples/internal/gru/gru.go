// Package gru is the forward pass of a gated recurrent unit at batch 1. Its loops
// last microseconds and have serial work between them, which is what
// [pthreadpool.Pool.Section] is for.
package gru

import (
	"errors"
	"fmt"
	"math"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

// Loops is the part of [pthreadpool.Pool] that a forward pass needs.
type Loops interface {
	Compute1DTiled(rangeI, tileI int, kernel func(i, sizeI int), flags ...pthreadpool.Flags)
	Section(body func())
}

// Weights are a layer's parameters. For hidden size H, each matrix has 3H rows
// of H and each bias 3H values: the reset, update and candidate gates, in order.
type Weights struct {
	Input, Recurrent         []float32
	InputBias, RecurrentBias []float32
}

// RandomWeights are in the range that training usually starts from.
func RandomWeights(hidden int) Weights {
	scale := float32(1 / math.Sqrt(float64(hidden)))
	return Weights{
		Input:         tensor.Random(1, 3*hidden*hidden, scale),
		Recurrent:     tensor.Random(2, 3*hidden*hidden, scale),
		InputBias:     tensor.Random(3, 3*hidden, scale),
		RecurrentBias: tensor.Random(4, 3*hidden, scale),
	}
}

// Layer has as many inputs as hidden units. It runs one pass at a time.
type Layer struct {
	hidden               int
	fromInput, fromState *product
	zeroState            []float32

	// Go allocates a closure that goes to a loop, so there is one for all passes
	// and it finds its arguments here.
	sequence        func()
	loops           Loops
	inputs, outputs []float32
}

// New makes a layer that keeps, and does not copy, the weights.
func New(hidden int, w Weights) (*Layer, error) {
	if err := tensor.CheckDims("gru: each matrix", 3, hidden, hidden); err != nil {
		return nil, err
	}
	if err := errors.Join(
		tensor.CheckLen("gru: Input", w.Input, 3*hidden*hidden),
		tensor.CheckLen("gru: Recurrent", w.Recurrent, 3*hidden*hidden),
		tensor.CheckLen("gru: InputBias", w.InputBias, 3*hidden),
		tensor.CheckLen("gru: RecurrentBias", w.RecurrentBias, 3*hidden),
	); err != nil {
		return nil, err
	}
	l := &Layer{
		hidden:    hidden,
		fromInput: newProduct(w.Input, w.InputBias),
		fromState: newProduct(w.Recurrent, w.RecurrentBias),
		zeroState: tensor.Aligned(hidden),
	}
	l.sequence = l.runSequence
	return l, nil
}

// Forward starts from a state of zeros and writes the state after each input
// vector to outputs. It allocates nothing. For a serial pass, loops is a nil
// *pthreadpool.Pool.
func (l *Layer) Forward(loops Loops, inputs, outputs []float32) error {
	if loops == nil {
		return errors.New("gru: loops is nil; a nil *pthreadpool.Pool runs serially")
	}
	if len(inputs)%l.hidden != 0 {
		return fmt.Errorf("gru: inputs has %d values, but must have a multiple of %d", len(inputs), l.hidden)
	}
	if err := tensor.CheckLen("gru: outputs", outputs, len(inputs)); err != nil {
		return err
	}
	l.loops, l.inputs, l.outputs = loops, inputs, outputs
	loops.Section(l.sequence)
	return nil
}

func (l *Layer) runSequence() {
	state := l.zeroState
	for at := 0; at < len(l.inputs); at += l.hidden {
		fromInput := l.fromInput.multiply(l.loops, l.inputs[at:at+l.hidden])
		fromState := l.fromState.multiply(l.loops, state)
		next := l.outputs[at : at+l.hidden]
		activate(next, state, fromInput, fromState)
		state = next
	}
}

// product is a parallel matrix-vector product.
type product struct {
	weights, bias, x, y []float32
	kernel              func(row, rows int)
}

func newProduct(weights, bias []float32) *product {
	p := &product{weights: weights, bias: bias, y: tensor.Aligned(len(bias))}
	p.kernel = func(row, rows int) {
		tensor.MatVec(p.y[row:row+rows], p.weights[row*len(p.x):], p.x, p.bias[row:])
	}
	return p
}

// multiply gives each tile whole cache lines of the result, so that no two
// threads write to the same line.
func (p *product) multiply(loops Loops, x []float32) []float32 {
	p.x = x
	loops.Compute1DTiled(len(p.y), 3*tensor.Line, p.kernel)
	return p.y
}
