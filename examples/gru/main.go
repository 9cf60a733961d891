// Command gru runs a recurrent layer, whose many short loops share one Section,
// and checks it against float64.
package main

import (
	"fmt"
	"log"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/gru"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

const hidden, steps = 128, 100

func main() {
	pool := pthreadpool.Default()
	if err := run(pool); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d steps of a GRU of %d units match float64 (%d loops on %d threads)\n",
		steps, hidden, pool.Stats().Loops, pool.Threads())
}

func run(pool *pthreadpool.Pool) error {
	w := gru.RandomWeights(hidden)
	layer, err := gru.New(hidden, w)
	if err != nil {
		return err
	}
	inputs, outputs := tensor.Random(5, steps*hidden, 1), tensor.Aligned(steps*hidden)
	if err := layer.Forward(pool, inputs, outputs); err != nil {
		return err
	}
	want := reference.GRU(tensor.Widen(inputs), w.Input, w.Recurrent, w.InputBias, w.RecurrentBias)
	return tensor.Compare(want, outputs)
}
