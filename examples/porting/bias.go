package main

import "github.com/pthreadpool/pthreadpool"

// biasContext, biasTile and addBias are a line-by-line port of bias.c.
type biasContext struct {
	data    []float32
	bias    []float32
	columns int
}

func biasTile(c *biasContext,
	row, column, rows, columns int) {
	for i := row; i < row+rows; i++ {
		out := c.data[i*c.columns+column:][:columns]
		for j := range out {
			out[j] += c.bias[i]
		}
	}
}

func addBias(pool *pthreadpool.Pool,
	data, bias []float32, rows, columns int) {
	c := biasContext{data, bias, columns}
	pthreadpool.LegacyCompute2DTiled(pool,
		biasTile, &c, rows, columns, 4, 1024)
}

// biasLayer does the same as addBias without allocating. It makes its context and its closure once,
// and reuses them for every loop.
type biasLayer struct {
	biasContext
	tile func(row, column, rows, columns int)
}

func newBiasLayer(bias []float32, columns int) *biasLayer {
	l := &biasLayer{biasContext: biasContext{bias: bias, columns: columns}}
	l.tile = func(row, column, rows, columns int) { biasTile(&l.biasContext, row, column, rows, columns) }
	return l
}

func (l *biasLayer) run(pool *pthreadpool.Pool, data []float32) { // allocates nothing
	l.data = data
	pool.Compute2DTiled(len(l.bias), l.columns, 4, 1024, l.tile)
}
