package main

import "github.com/pthreadpool/pthreadpool"

const (
	panelColumns = 16  // of b that are packed together and stay in cache while a streams by
	tileRows     = 24  // a multiple of the rows of both microkernels, 3 and 6
	packDepth    = 128 // rows of b in one tile of the packing loop
)

// SGEMM is a blocked matrix product. One loop packs b into the order that the
// microkernel reads, and a second multiplies.
type SGEMM struct {
	matrices
	packed   []float32
	pack     func(g *SGEMM, column, depth, columns, depths int)
	multiply func(g *SGEMM, column, row, columns, rows int)
}

// NewSGEMM multiplies m × k by k × n matrices in Go.
func NewSGEMM(m, n, k int) (*SGEMM, error) {
	g, err := newSGEMM(m, n, k)
	if err != nil {
		return nil, err
	}
	g.pack, g.multiply = (*SGEMM).packTransposed, (*SGEMM).multiplyInGo
	return g, nil
}

func newSGEMM(m, n, k int) (*SGEMM, error) {
	operands, err := newMatrices(1, m, n, k)
	if err != nil {
		return nil, err
	}
	columns, depth := (n+panelColumns-1)/panelColumns*panelColumns, wholeLines(k)
	if err := checkDims("the packed b", depth, columns); err != nil {
		return nil, err
	}
	return &SGEMM{matrices: operands, packed: aligned(columns * depth)}, nil
}

// Run sets c to a·b.
func (g *SGEMM) Run(pool *pthreadpool.Pool, a, b, c []float32) error {
	if err := g.bind(a, b, c); err != nil {
		return err
	}
	// Columns are the slow index of both loops, so a thread mostly multiplies by
	// the panels that it packed.
	pthreadpool.LegacyCompute2DTiled(pool, g.pack, g, g.n, g.k, panelColumns, packDepth, flags)
	pthreadpool.LegacyCompute2DTiled(pool, g.multiply, g, g.n, g.m, panelColumns, tileRows, flags)
	return nil
}

func (g *SGEMM) transposed() Matrix {
	return Matrix{Values: g.packed, Stride: wholeLines(g.k)}
}

func (g *SGEMM) packTransposed(column, depth, columns, depths int) {
	for j := column; j < column+columns; j++ {
		target, source, stride := g.transposed().From(j, depth).Row(0, depths), g.b[depth*g.n+j:], g.n
		for p := range target {
			target[p] = source[p*stride]
		}
	}
}

func (g *SGEMM) multiplyInGo(column, row, columns, rows int) {
	g.multiplyTile(g.transposed(), row, column, rows, columns)
}
