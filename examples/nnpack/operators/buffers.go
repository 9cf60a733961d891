package operators

import (
	"errors"

	"github.com/pthreadpool/pthreadpool"
)

// cacheLine is the number of float32 values in 64 bytes.
const cacheLine = 16

// aligned returns n zeros that start on a cache line, and share no cache line with other data.
func aligned(n int) []float32 { return pthreadpool.Scratch[float32](nil, n)[0] }

// wholeLines rounds a number of values up to whole cache lines.
func wholeLines(n int) int { return (n + cacheLine - 1) / cacheLine * cacheLine }

// images holds the input and output of an operator that slides a window over images.
type images struct {
	in, out       Shape
	window        Window
	input, output []float32
}

func newImages(in Shape, window Window, outputChannels int) (images, error) {
	out, err := window.Output(in, outputChannels)
	return images{in: in, out: out, window: window}, err
}

// OutputShape is the shape that Run writes.
func (m *images) OutputShape() Shape { return m.out }

// bind stores the arguments of Run where the tiles can reach them, and checks their lengths.
func (m *images) bind(input, output []float32) error {
	m.input, m.output = input, output
	return checkBuffers(input, output, m.in.Len(), m.out.Len())
}

func checkBuffers(input, output []float32, inputLen, outputLen int) error {
	return errors.Join(checkLen("input", input, inputLen), checkLen("output", output, outputLen))
}

// matrices holds the operands of a batch of matrix products. Each product multiplies an m × k
// matrix of a by a k × n matrix of b, into an m × n matrix of c.
type matrices struct {
	batch, m, n, k int
	a, b, c        []float32
}

func newMatrices(batch, m, n, k int) (matrices, error) {
	return matrices{batch: batch, m: m, n: n, k: k}, errors.Join(
		checkDims("a", batch, m, k), checkDims("b", batch, k, n), checkDims("c", batch, m, n))
}

// bind stores the arguments of Run where the tiles can reach them, and checks their lengths.
func (p *matrices) bind(a, b, c []float32) error {
	p.a, p.b, p.c = a, b, c
	return errors.Join(
		checkLen("a", a, p.batch*p.m*p.k),
		checkLen("b", b, p.batch*p.k*p.n),
		checkLen("c", c, p.batch*p.m*p.n))
}

// multiplyTile computes one tile of c, given the transpose of b. Rows are numbered through the
// whole batch, so the second matrix starts at row m.
func (p *matrices) multiplyTile(transposed Matrix, row, column, rows, columns int) {
	a, c := Matrix{Values: p.a, Stride: p.k}, Matrix{Values: p.c, Stride: p.n}
	mulTransposed(c.From(row, column), a.From(row, 0), transposed.From(column, 0), rows, columns, p.k)
}
