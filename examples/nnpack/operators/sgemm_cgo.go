package operators

/*
#cgo noescape nn_multiply_panel
#cgo nocallback nn_multiply_panel
#include "microkernel.h"
*/
import "C"

// NewSGEMMWithC is [NewSGEMM] with a vectorized C microkernel, which each tile
// calls once. Without cgo its error wraps [errors.ErrUnsupported].
func NewSGEMMWithC(m, n, k int) (*SGEMM, error) {
	g, err := newSGEMM(m, n, k)
	if err != nil {
		return nil, err
	}
	g.pack, g.multiply = (*SGEMM).packPanel, (*SGEMM).multiplyInC
	return g, nil
}

// This compiles only while Go and C agree on a panel's width.
var _ [C.NN_PANEL_COLUMNS]float32 = [panelColumns]float32{}

// multiplyInC computes one tile with the C microkernel. It obeys cgo's pointer rules: the memory
// that it passes holds no pointers, and C keeps none of it. The C code runs on the tile's thread,
// so DisableDenormals applies to it too.
func (g *SGEMM) multiplyInC(column, row, columns, rows int) {
	C.nn_multiply_panel((*C.float)(&g.a[row*g.k]), (*C.float)(&g.packed[column*g.k]), (*C.float)(&g.c[row*g.n+column]),
		C.size_t(rows), C.size_t(columns), C.size_t(g.k), C.size_t(g.n))
}
