package operators

// elements is the number of values in a block.
const elements = 16

// block is a 4 × 4 matrix, the unit that Winograd's algorithm works on. Each of its three
// transforms applies one formula to the columns, and then the same formula to the rows.
type block [elements]float32

func (b *block) fromKernel(g *[9]float32) {
	spread := func(p, q, r float32) (_, _, _, _ float32) { return p, (p + r + q) / 2, (p + r - q) / 2, r }
	var tall [12]float32
	for x := range 3 {
		tall[x], tall[3+x], tall[6+x], tall[9+x] = spread(g[x], g[3+x], g[6+x])
	}
	for y := range 4 {
		b[4*y], b[4*y+1], b[4*y+2], b[4*y+3] = spread(tall[3*y], tall[3*y+1], tall[3*y+2])
	}
}

func (b *block) transformInput() {
	mix := func(p, q, r, s *float32) { *p, *q, *r, *s = *p-*r, *q+*r, *r-*q, *q-*s }
	for x := range 4 {
		mix(&b[x], &b[4+x], &b[8+x], &b[12+x])
	}
	for y := range 4 {
		mix(&b[4*y], &b[4*y+1], &b[4*y+2], &b[4*y+3])
	}
}

func (b *block) toOutput() (patch [4]float32) {
	gather := func(p, q, r, s float32) (_, _ float32) { return p + q + r, q - r - s }
	var upper, lower [4]float32
	for x := range 4 {
		upper[x], lower[x] = gather(b[x], b[4+x], b[8+x], b[12+x])
	}
	patch[0], patch[1] = gather(upper[0], upper[1], upper[2], upper[3])
	patch[2], patch[3] = gather(lower[0], lower[1], lower[2], lower[3])
	return patch
}

// transformed is a matrix of blocks, stored as [row][element][column]. In this layout, taking the
// same element from every block gives an ordinary matrix, which mulTransposed can multiply. It also
// keeps all the values of a row together, on cache lines of their own.
type transformed struct {
	values                   []float32
	rowStride, elementStride int
}

func (t *transformed) allocate(rows, columns int) error {
	t.elementStride = wholeLines(columns)
	if err := checkDims("the scratch space", rows, elements, t.elementStride); err != nil {
		return err
	}
	// The extra line keeps consecutive rows out of the same cache set.
	t.rowStride = elements*t.elementStride + cacheLine
	t.values = aligned(rows * t.rowStride)
	return nil
}

func (t *transformed) matrix(element int) Matrix {
	return Matrix{Values: t.values[element*t.elementStride:], Stride: t.rowStride}
}

func (t *transformed) store(row, column int, b *block) {
	values, stride := t.values[row*t.rowStride+column:], t.elementStride
	for element, value := range b {
		values[element*stride] = value
	}
}

func (t *transformed) load(row, column int, b *block) {
	values, stride := t.values[row*t.rowStride+column:], t.elementStride
	for element := range b {
		b[element] = values[element*stride]
	}
}
