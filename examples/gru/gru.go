package main

import (
	"errors"
	"fmt"

	"github.com/pthreadpool/pthreadpool"
)

// Loops is the part of [pthreadpool.Pool] that a forward pass needs.
type Loops interface {
	Compute1DTiled(rangeI, tileI int, kernel func(i, sizeI int), flags ...pthreadpool.Flags)
	Section(body func())
}

// Weights are a layer's parameters. For hidden size H, each matrix has 3H rows of H values, and
// each bias has 3H values. The reset gate has the first H, the update gate the next H, and the
// candidate state the last H.
type Weights struct {
	Input, Recurrent         []float32
	InputBias, RecurrentBias []float32
}

// Layer is a GRU layer with as many inputs as hidden units. It runs one forward pass at a time.
type Layer struct {
	hidden               int
	fromInput, fromState *product
	zeroState            []float32

	// Making a new closure for each call of Section could allocate. So sequence is made once, and
	// Forward passes it its arguments through the fields below.
	sequence        func()
	loops           Loops
	inputs, outputs []float32
}

// NewLayer makes a layer. The layer keeps the slices in w, and does not copy them.
func NewLayer(hidden int, w Weights) (l *Layer, err error) {
	if hidden < 1 {
		return nil, fmt.Errorf("gru: the hidden size is %d, but must be at least 1", hidden)
	}
	for _, part := range []struct {
		name      string
		got, want int
	}{
		{"InputBias", len(w.InputBias), 3 * hidden}, {"RecurrentBias", len(w.RecurrentBias), 3 * hidden},
		{"Input", len(w.Input), 3 * hidden * hidden}, {"Recurrent", len(w.Recurrent), 3 * hidden * hidden},
	} {
		if part.got != part.want {
			err = errors.Join(err, fmt.Errorf("gru: %s has %d values, but must have %d", part.name, part.got, part.want))
		}
	}
	if err != nil {
		return nil, err
	}
	l = &Layer{
		hidden:    hidden,
		fromInput: newProduct(w.Input, w.InputBias),
		fromState: newProduct(w.Recurrent, w.RecurrentBias),
		zeroState: make([]float32, hidden),
	}
	l.sequence = l.runSequence
	return l, nil
}

// Forward runs the layer over a sequence of input vectors, starting from a state of zeros. After
// each input vector, it writes the new state to outputs. It allocates nothing. For a serial pass,
// give a nil *pthreadpool.Pool as loops.
func (l *Layer) Forward(loops Loops, inputs, outputs []float32) error {
	if loops == nil {
		return errors.New("gru: loops is nil; a nil *pthreadpool.Pool runs serially")
	}
	if len(inputs)%l.hidden != 0 {
		return fmt.Errorf("gru: inputs has %d values, but must have a multiple of %d", len(inputs), l.hidden)
	}
	if len(outputs) != len(inputs) {
		return fmt.Errorf("gru: outputs has %d values, but must have %d", len(outputs), len(inputs))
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
