package cpthreadpool

import "github.com/pthreadpool/pthreadpool/internal/clib/loader"

// Parallelize1D calls pthreadpool_parallelize_1d with a Go kernel.
func (p *Pool) Parallelize1D(rangeI int, kernel func(i int), flags Flags) error {
	return parallelize1D(rangeI, flags).runGo(p, kernel != nil, func(n numbers) { kernel(n[0]) })
}

// Compute1D calls pthreadpool_compute_1d with a Go kernel.
func (p *Pool) Compute1D(rangeI int, kernel func(i int)) error {
	return untiled(loader.Compute1D, rangeI).runGo(p, kernel != nil, func(n numbers) { kernel(n[0]) })
}

// Compute2D calls pthreadpool_compute_2d with a Go kernel.
func (p *Pool) Compute2D(rangeI, rangeJ int, kernel func(i, j int)) error {
	return untiled(loader.Compute2D, rangeI, rangeJ).runGo(p, kernel != nil, func(n numbers) { kernel(n[0], n[1]) })
}

// Compute1DTiled calls pthreadpool_compute_1d_tiled with a Go kernel.
func (p *Pool) Compute1DTiled(rangeI, tileI int, kernel func(i, sizeI int)) error {
	return tiled(loader.Compute1DTiled, rangeI, tileI).runGo(p, kernel != nil, func(n numbers) { kernel(n[0], n[1]) })
}

// Compute2DTiled calls pthreadpool_compute_2d_tiled with a Go kernel.
func (p *Pool) Compute2DTiled(rangeI, rangeJ, tileI, tileJ int, kernel func(i, j, sizeI, sizeJ int)) error {
	return tiled(loader.Compute2DTiled, rangeI, rangeJ, tileI, tileJ).
		runGo(p, kernel != nil, func(n numbers) { kernel(n[0], n[1], n[2], n[3]) })
}

// Compute3DTiled calls pthreadpool_compute_3d_tiled with a Go kernel.
func (p *Pool) Compute3DTiled(rangeI, rangeJ, rangeK, tileI, tileJ, tileK int,
	kernel func(i, j, k, sizeI, sizeJ, sizeK int),
) error {
	return tiled(loader.Compute3DTiled, rangeI, rangeJ, rangeK, tileI, tileJ, tileK).
		runGo(p, kernel != nil, func(n numbers) { kernel(n[0], n[1], n[2], n[3], n[4], n[5]) })
}

// Compute4DTiled calls pthreadpool_compute_4d_tiled with a Go kernel.
func (p *Pool) Compute4DTiled(rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL int,
	kernel func(i, j, k, l, sizeI, sizeJ, sizeK, sizeL int),
) error {
	return tiled(loader.Compute4DTiled, rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL).
		runGo(p, kernel != nil, func(n numbers) { kernel(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]) })
}
