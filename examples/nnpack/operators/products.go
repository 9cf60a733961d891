package operators

// This file has the serial matrix products that the tiles call. They reslice all rows to the same
// length, which lets the compiler drop the bounds checks from their inner loops.

// Matrix is a view of rows that start Stride values apart.
type Matrix struct {
	Values []float32
	Stride int
}

// From returns the part of m that starts at the given row and column.
func (m Matrix) From(row, column int) Matrix {
	return Matrix{m.Values[row*m.Stride+column:], m.Stride}
}

// Row returns the first n values of a row.
func (m Matrix) Row(row, n int) []float32 { return m.Values[row*m.Stride:][:n] }

// mulTransposed sets the rows × columns matrix c to a·bᵀ. Each row of a and b has depth values. It
// is fastest if rows is a multiple of 3 and columns is a multiple of 2.
func mulTransposed(c, a, b Matrix, rows, columns, depth int) {
	for row := 0; row < rows; row += 3 {
		column := 0
		for ; row+3 <= rows && column+2 <= columns; column += 2 {
			dot3x2(c.From(row, column), a.From(row, 0), b.Row(column, depth), b.Row(column+1, depth))
		}
		for ; column < columns; column++ {
			for r := row; r < min(row+3, rows); r++ {
				c.Values[r*c.Stride+column] = dot(a.Row(r, depth), b.Row(column, depth))
			}
		}
	}
}

func dot(x, y []float32) (sum float32) {
	y = y[:len(x)]
	for k, value := range x {
		sum += value * y[k]
	}
	return sum
}

// dot3x2 multiplies three rows of a by the vectors x and y. It keeps six sums at once, because in a
// single sum each addition would have to wait for the previous one. More sums would not fit in the
// registers of amd64.
func dot3x2(c, a Matrix, x, y []float32) {
	a0, a1, a2 := a.Row(0, len(x)), a.Row(1, len(x)), a.Row(2, len(x))
	y = y[:len(x)]
	var x0, x1, x2, y0, y1, y2 float32
	for k, xk := range x {
		yk := y[k]
		x0, y0 = x0+a0[k]*xk, y0+a0[k]*yk
		x1, y1 = x1+a1[k]*xk, y1+a1[k]*yk
		x2, y2 = x2+a2[k]*xk, y2+a2[k]*yk
	}
	c0, c1, c2 := c.Row(0, 2), c.Row(1, 2), c.Row(2, 2)
	c0[0], c1[0], c2[0] = x0, x1, x2
	c0[1], c1[1], c2[1] = y0, y1, y2
}
