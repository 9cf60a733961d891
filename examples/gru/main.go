// Command gru runs the forward pass of a gated recurrent unit (GRU) with a batch size of 1. Its
// loops last only microseconds, and have serial work between them. It runs them inside one
// [pthreadpool.Pool.Section], which keeps the workers awake from one loop to the next.
//
// The tests compare its results with a float64 reference.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pthreadpool/pthreadpool"
)

func main() {
	const hidden, steps = 128, 100
	layer, err := NewLayer(hidden, randomWeights(hidden))
	if err != nil {
		log.Fatal(err)
	}
	inputs := uniform(5, steps*hidden, 1)
	outputs, serialOutputs := make([]float32, len(inputs)), make([]float32, len(inputs))

	var serial *pthreadpool.Pool
	pool := pthreadpool.Default()
	if err := errors.Join(layer.Forward(pool, inputs, outputs), layer.Forward(serial, inputs, serialOutputs)); err != nil {
		log.Fatal(err)
	}
	if !slices.Equal(outputs, serialOutputs) {
		log.Fatal("the parallel and serial passes differ")
	}
	fmt.Printf("%d steps of a GRU of %d units equal the serial ones (%d loops on %d threads)\n",
		steps, hidden, pool.Stats().Loops, pool.Threads())
}

// randomWeights returns weights in the range that training usually starts from.
func randomWeights(hidden int) Weights {
	limit := float32(1 / math.Sqrt(float64(hidden)))
	return Weights{
		Input:         uniform(1, 3*hidden*hidden, limit),
		Recurrent:     uniform(2, 3*hidden*hidden, limit),
		InputBias:     uniform(3, 3*hidden, limit),
		RecurrentBias: uniform(4, 3*hidden, limit),
	}
}

func uniform(seed uint64, n int, limit float32) (values []float32) {
	for source := rand.New(rand.NewPCG(seed, seed)); len(values) < n; {
		values = append(values, limit*(2*source.Float32()-1))
	}
	return values
}
