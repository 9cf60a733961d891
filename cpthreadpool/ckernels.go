package cpthreadpool

import (
	"unsafe" // Go has no type for a C function pointer

	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// CKernel is a C function and the void* that it gets as its first argument.
// The function's other parameters are size_t, as the loop's C prototype says.
// Nothing can check that.
type CKernel struct {
	Function unsafe.Pointer
	Argument unsafe.Pointer
}

// Parallelize1DC calls pthreadpool_parallelize_1d with a C kernel.
func (p *Pool) Parallelize1DC(rangeI int, kernel CKernel, flags Flags) error {
	return parallelize1D(rangeI, flags).runC(p, kernel)
}

// Compute1DC calls pthreadpool_compute_1d with a C kernel.
func (p *Pool) Compute1DC(rangeI int, kernel CKernel) error {
	return untiled(loader.Compute1D, rangeI).runC(p, kernel)
}

// Compute2DC calls pthreadpool_compute_2d with a C kernel.
func (p *Pool) Compute2DC(rangeI, rangeJ int, kernel CKernel) error {
	return untiled(loader.Compute2D, rangeI, rangeJ).runC(p, kernel)
}

// Compute1DTiledC calls pthreadpool_compute_1d_tiled with a C kernel.
func (p *Pool) Compute1DTiledC(rangeI, tileI int, kernel CKernel) error {
	return tiled(loader.Compute1DTiled, rangeI, tileI).runC(p, kernel)
}

// Compute2DTiledC calls pthreadpool_compute_2d_tiled with a C kernel.
func (p *Pool) Compute2DTiledC(rangeI, rangeJ, tileI, tileJ int, kernel CKernel) error {
	return tiled(loader.Compute2DTiled, rangeI, rangeJ, tileI, tileJ).runC(p, kernel)
}

// Compute3DTiledC calls pthreadpool_compute_3d_tiled with a C kernel.
func (p *Pool) Compute3DTiledC(rangeI, rangeJ, rangeK, tileI, tileJ, tileK int, kernel CKernel) error {
	return tiled(loader.Compute3DTiled, rangeI, rangeJ, rangeK, tileI, tileJ, tileK).runC(p, kernel)
}

// Compute4DTiledC calls pthreadpool_compute_4d_tiled with a C kernel.
func (p *Pool) Compute4DTiledC(rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL int, kernel CKernel) error {
	return tiled(loader.Compute4DTiled, rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL).runC(p, kernel)
}
