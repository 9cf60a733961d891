package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pthreadpool/pthreadpool"
)

// model is a perceptron with one hidden layer. Its weights are random, not trained.
type model struct {
	features       int
	hidden, output [][]float32 // a row of weights for each hidden unit, and a row for each class
}

func newModel(features, units, classes int) *model {
	source := rand.New(rand.NewPCG(1, 2))
	random := func(rows, columns int) [][]float32 {
		weights := make([][]float32, rows)
		for row := range weights {
			for range columns {
				weights[row] = append(weights[row], source.Float32()-0.5)
			}
		}
		return weights
	}
	return &model{features: features, hidden: random(units, features), output: random(classes, units)}
}

// classify returns the class of each input. It needs to know nothing about requests, because the
// view that it gets as pool carries the request's thread limit and context.
func (m *model) classify(pool *pthreadpool.Pool, inputs [][]float32) ([]int, error) {
	classes := make([]int, len(inputs))
	rows := slices.Concat(inputs...)
	normalize(pool, rows, m.features)
	if err := pool.Err(); err != nil { // some rows may not have been scaled
		return nil, err
	}
	// Tile.Thread is unique only within one loop, so each request needs its own scratch space.
	// Scratch makes a slice for each thread of the view, so the view's limit keeps that space
	// small.
	activations := pthreadpool.Scratch[float32](pool, len(m.hidden))
	dims := []pthreadpool.Dim{pthreadpool.Untiled(len(inputs))}
	err := pool.For(context.Background(), dims, func(tile pthreadpool.Tile) error {
		n := tile.Start[0]
		classes[n] = m.classOf(rows[n*m.features:][:m.features], activations[tile.Thread])
		return nil
	})
	return classes, err
}

func (m *model) classOf(input, activations []float32) (best int) {
	for unit, weights := range m.hidden {
		activations[unit] = max(dot(weights, input), 0)
	}
	highest := float32(math.Inf(-1))
	for class, weights := range m.output {
		score := dot(weights, activations)
		if score > highest {
			best, highest = class, score
		}
	}
	return best
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
