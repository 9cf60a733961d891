package operators

import "github.com/pthreadpool/pthreadpool"

const (
	// A panel is this many columns of b, packed together. It stays in the cache while the rows of a
	// are multiplied by it.
	panelColumns = 16
	// The microkernels work on 3, 4 or 6 rows at a time. A tile's rows are a multiple of each.
	tileRows = 24
	// One tile of the packing loop copies this many rows of b.
	packDepth = 128
)

// SGEMM is a blocked matrix product. One loop packs b into the order that the
// microkernel reads, and a second multiplies.
type SGEMM struct {
	matrices
	packed   []float32
	kernels  microkernels
	pack     func(g *SGEMM, column, depth, columns, depths int)
	multiply func(g *SGEMM, column, row, columns, rows int)
}

// NewSGEMM makes an SGEMM that multiplies an m × k matrix by a k × n matrix, with a microkernel in
// Go.
func NewSGEMM(m, n, k int) (*SGEMM, error) {
	g, err := newSGEMM(m, n, k)
	if err != nil {
		return nil, err
	}
	g.pack, g.multiply = (*SGEMM).packTransposed, (*SGEMM).multiplyInGo
	g.kernels = chosenKernels()
	if g.kernels.multiplyPanel != nil {
		g.pack, g.multiply = (*SGEMM).packPanel, (*SGEMM).multiplyByVectors
	}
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
	// Both loops have the columns as their first, outer dimension. So a thread mostly multiplies by
	// the panels that it packed itself, which are still in its cache.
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

// packPanel copies one tile of b into its panel. If b's columns do not fill the last panel, the
// rest of that panel is never written, and stays 0.
func (g *SGEMM) packPanel(column, depth, columns, depths int) {
	panel := g.packed[column*g.k:]
	for p := depth; p < depth+depths; p++ {
		copy(panel[p*panelColumns:], g.b[p*g.n+column:][:columns])
	}
}

func (g *SGEMM) multiplyByVectors(column, row, columns, rows int) {
	a, c := Matrix{Values: g.a, Stride: g.k}, Matrix{Values: g.c, Stride: g.n}
	g.kernels.multiplyPanel(c.From(row, column), a.From(row, 0), g.packed[column*g.k:], rows, columns, g.k)
}
