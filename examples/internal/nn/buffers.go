package nn

import (
	"errors"

	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

// images are the input and output of an operator that slides a window.
type images struct {
	in, out       tensor.Shape
	window        tensor.Window
	input, output []float32
}

func newImages(in tensor.Shape, window tensor.Window, outputChannels int) (images, error) {
	out, err := window.Output(in, outputChannels)
	return images{in: in, out: out, window: window}, err
}

// OutputShape is the shape that Run writes.
func (m *images) OutputShape() tensor.Shape { return m.out }

func (m *images) bind(input, output []float32) error {
	m.input, m.output = input, output
	return checkBuffers(input, output, m.in.Len(), m.out.Len())
}

func checkBuffers(input, output []float32, inputLen, outputLen int) error {
	return errors.Join(tensor.CheckLen("input", input, inputLen), tensor.CheckLen("output", output, outputLen))
}

// matrices are the operands of a batch of products of m × k by k × n.
type matrices struct {
	batch, m, n, k int
	a, b, c        []float32
}

func newMatrices(batch, m, n, k int) (matrices, error) {
	return matrices{batch: batch, m: m, n: n, k: k}, errors.Join(
		tensor.CheckDims("a", batch, m, k), tensor.CheckDims("b", batch, k, n), tensor.CheckDims("c", batch, m, n))
}

func (p *matrices) bind(a, b, c []float32) error {
	p.a, p.b, p.c = a, b, c
	return errors.Join(
		tensor.CheckLen("a", a, p.batch*p.m*p.k),
		tensor.CheckLen("b", b, p.batch*p.k*p.n),
		tensor.CheckLen("c", c, p.batch*p.m*p.n))
}

// multiplyTile computes a tile of c from the transpose of b. Rows count through
// the whole batch.
func (p *matrices) multiplyTile(transposed tensor.Matrix, row, column, rows, columns int) {
	a, c := tensor.Matrix{Values: p.a, Stride: p.k}, tensor.Matrix{Values: p.c, Stride: p.n}
	tensor.MulTransposed(c.From(row, column), a.From(row, 0), transposed.From(column, 0), rows, columns, p.k)
}
