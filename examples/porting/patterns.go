package main

import (
	"context"
	"slices"

	"github.com/pthreadpool/pthreadpool"
)

// medianLayer finds the median of each row. It sorts a copy, in scratch space for each thread.
type medianLayer struct {
	columns int
	scratch [][]float32
}

func (l *medianLayer) run(ctx context.Context, pool *pthreadpool.Pool, medians, data []float32) error {
	if len(l.scratch) < pool.Threads() {
		l.scratch = pthreadpool.Scratch[float32](pool, l.columns)
	}
	dims := []pthreadpool.Dim{pthreadpool.Dynamic(len(medians), 16)}
	return pool.For(ctx, dims, func(tile pthreadpool.Tile) error {
		mine := l.scratch[tile.Thread]
		for row := tile.Start[0]; row < tile.Start[0]+tile.Size[0]; row++ {
			copy(mine, data[row*l.columns:])
			slices.Sort(mine)
			medians[row] = mine[l.columns/2]
		}
		return nil
	})
}

// paddedAt returns value x of a row that has been padded with zeros at both ends.
func paddedAt(row []float32, x, padding int) float32 {
	at := x - padding
	if uint(at) < uint(len(row)) { // at >= 0 && at < len(row)
		return row[at]
	}
	return 0
}

func serialSum(values []float32) (sum float32) {
	for _, value := range values {
		sum += value
	}
	return sum
}

const sumTile = 4096

func sumBySlots(pool *pthreadpool.Pool, values []float32) float32 {
	slots := make([]float32, (len(values)+sumTile-1)/sumTile)
	pool.Compute1DTiled(len(values), sumTile, func(i, size int) {
		slots[i/sumTile] = serialSum(values[i : i+size])
	})
	return serialSum(slots)
}

func sumByReduce(pool *pthreadpool.Pool, values []float32) float32 {
	return pthreadpool.Reduce(pool, len(values), sumTile, 0,
		func(i, size int) float32 { return serialSum(values[i : i+size]) },
		func(left, right float32) float32 { return left + right })
}
