package main

import (
	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

const tokens, width = 256, 32

// tiling is the tile size of each layer.
type tiling struct{ projectRows, activateValues, attendRows int }

var (
	// asPorted makes a different mistake in each layer. The projection is a single tile, so only
	// one thread can work on it. The activation has a tile for each value, so the calls cost more
	// than the work. The attention's tiles have equal sizes, but the first tile holds all the
	// expensive rows: those of the tokens that attend to every token.
	asPorted = tiling{projectRows: tokens, activateValues: 1, attendRows: globalTokens}
	// mended gives every layer many tiles, each with enough work.
	mended = tiling{projectRows: 4, activateValues: 512, attendRows: 1}
)

// network has three layers: a projection, an activation, and attention.
type network struct{ input, weights, hidden, output []float32 }

func newNetwork() *network {
	return &network{
		input: tensor.Random(1, tokens*width, 1), weights: tensor.Random(2, width*width, 1),
		hidden: make([]float32, tokens*width), output: make([]float32, tokens*width),
	}
}

func (n *network) run(pool *pthreadpool.Pool, t tiling) {
	pool.Compute1DTiled(tokens, t.projectRows, n.project)
	pool.Compute1DTiled(tokens*width, t.activateValues, n.activate)
	pool.Compute1DTiled(tokens, t.attendRows, n.attend)
}

func (n *network) project(first, count int) {
	for token := first; token < first+count; token++ {
		for i := range width {
			n.hidden[token*width+i] = dot(row(n.input, token), row(n.weights, i))
		}
	}
}

func (n *network) activate(first, count int) {
	values := n.hidden[first : first+count]
	for i, value := range values {
		values[i] = max(value, 0)
	}
}

// globalTokens is how many tokens, at the start, attend to every token. Each later token attends
// only to itself and to the token before it.
const globalTokens = 32

func (n *network) attend(first, count int) {
	for token := first; token < first+count; token++ {
		from, to := token-1, token+1
		if token < globalTokens {
			from, to = 0, tokens
		}
		out := row(n.output, token)
		clear(out)
		for other := from; other < to; other++ {
			values := row(n.hidden, other)
			score := dot(row(n.hidden, token), values)
			for i, value := range values {
				out[i] += score * value
			}
		}
	}
}

func row(matrix []float32, i int) []float32 { return matrix[i*width:][:width] }

func dot(a, b []float32) (sum float32) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}
