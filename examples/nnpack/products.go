package main

// These are the serial products that tiles call. Cutting every row to one length
// removes their bounds checks.

// Matrix is a view of rows that start Stride values apart.
type Matrix struct {
	Values []float32
	Stride int
}

// From is the part of m whose first value is at the given row and column.
func (m Matrix) From(row, column int) Matrix {
	return Matrix{m.Values[row*m.Stride+column:], m.Stride}
}

// Row is the first n values of a row.
func (m Matrix) Row(row, n int) []float32 { return m.Values[row*m.Stride:][:n] }

// mulTransposed sets c, rows × columns, to a·bᵀ. Rows of a and b have depth
// values. It is fastest for a multiple of 3 rows and of 2 columns.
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

// dot3x2 keeps six sums, because one would wait for each addition. More would not
// fit amd64's registers.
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
