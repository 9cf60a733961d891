package main

import (
	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

const tokens, width = 256, 32

// tiling is the tile size of each layer.
type tiling struct{ projectRows, activateValues, attendRows int }

var (
	// asPorted has one tile for the whole projection, and one for each value of the activation.
	// Attention's tiles look equal, but the first has all the rows that see every token.
	asPorted = tiling{projectRows: tokens, activateValues: 1, attendRows: globalTokens}
	mended   = tiling{projectRows: 4, activateValues: 512, attendRows: 1}
)

// network is a projection, an activation, and attention that is local for most tokens.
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

// The first tokens attend to all others. The rest attend to themselves and the one before.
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
