package pooltest_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func squares(loop form, n int) kernel {
	return func(p *pool) []int {
		out := make([]int, n)
		loop(p, n, func(i int) { out[i] += i*i + 1 })
		return out
	}
}

func TestASoundKernelPassesInEveryForm(t *testing.T) {
	for name, loop := range forms {
		assert.Empty(t, failureOf(squares(loop, 70)), name)
	}
}

func TestSoundScratchPasses(t *testing.T) {
	const n = 2100 // so that a step of the race detector's passes has several tiles
	for name, loop := range map[string]func(p *pool, tile func(start, end, place int)){
		"Tiled":   func(p *pool, tile func(int, int, int)) { forEach(p, pthreadpool.Tiled(n, 1), tile) },
		"Dynamic": func(p *pool, tile func(int, int, int)) { forEach(p, pthreadpool.Dynamic(n, 7), tile) },
		"Split": func(p *pool, tile func(int, int, int)) {
			p.Split(n, 3, func(part, start, end int) { tile(start, end, part) })
		},
	} {
		for _, limit := range []int{0, 3} {
			failure := failureOf(func(p *pool) []int {
				view := p.WithLimit(limit)
				out, scratch := make([]int, n), pthreadpool.Scratch[int](view, 1)
				loop(view, func(start, end, place int) {
					for i := start; i < end; i++ {
						scratch[place][0] = i
						out[i] = scratch[place][0]
					}
				})
				return out
			})
			assert.Empty(t, failure, name)
		}
	}
}

func TestReduceKeepsItsBits(t *testing.T) {
	pooltest.Check(t, func(p *pool) []float32 {
		sum := pthreadpool.Reduce(p, 3000, 1, 0,
			func(i, _ int) float32 { return 1 / float32(i+1) },
			func(a, b float32) float32 { return a + b })
		return []float32{sum}
	})
}

func TestDisableDenormalsReachesNestedLoops(t *testing.T) {
	smallestNormal := []float32{0x1p-126} // in a slice, so that the compiler cannot do the arithmetic
	pooltest.Check(t, func(p *pool) []float32 {
		out := make([]float32, 4)
		p.Compute1D(2, func(i int) {
			p.Compute1D(2, func(j int) { out[2*i+j] = smallestNormal[0] / 2 })
		}, pthreadpool.DisableDenormals)
		return out
	})
}

func TestAKernelMayStaySerialOnFewThreads(t *testing.T) {
	pooltest.Check(t, func(p *pool) []int {
		if p.Threads() < 4 {
			p = nil
		}
		return squares(compute1D, 5)(p)
	})
}

func TestALimitOfOneKeepsTheOrder(t *testing.T) {
	pooltest.Check(t, func(p *pool) (order []int) {
		p.WithLimit(1).Compute1D(9, func(i int) { order = append(order, i) })
		return order
	})
}

func TestErrorsPanicsAndCancellationReachTheLoopsCaller(t *testing.T) {
	planted := errors.New("planted")
	dims := []pthreadpool.Dim{pthreadpool.Untiled(40)}
	pooltest.Check(t, func(p *pool) []int {
		err := p.For(t.Context(), dims, func(tile pthreadpool.Tile) error {
			if tile.Start[0] == 21 {
				return planted
			}
			return nil
		})
		assert.Equal(t, planted, err)

		assert.Panics(t, func() { p.Do(func() {}, func() { p.Compute1D(3, func(int) { panic(planted) }) }) })

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err = p.For(ctx, dims, func(pthreadpool.Tile) error {
			cancel()
			return nil
		})
		assert.Equal(t, context.Canceled, err)
		p.WithContext(ctx).Compute1D(5, func(int) { t.Error("a tile ran after its context had ended") })
		return []int{1}
	})
}

func TestAMillionTilesNeedFewGoroutines(t *testing.T) {
	const n = 1_000_000
	before := runtime.NumGoroutine()
	pooltest.Check(t, func(p *pool) []int {
		tooMany := make([]int, 1)
		p.Compute1D(n, func(i int) {
			if i == n/2 && runtime.NumGoroutine() > before+40 {
				tooMany[0] = 1
			}
		})
		return tooMany
	})
}

func TestCheckWorksInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, name := range []string{"Range", "Legacy around Legacy", "context"} {
			pooltest.Check(t, squares(forms[name], 70))
		}
		failure := failureOf(func(p *pool) (order []int) {
			p.Compute1D(2, func(i int) { order = append(order, i) })
			return order
		})
		assert.Contains(t, failure, "reverse order")
	})
}

func BenchmarkCheckOfASmallKernel(b *testing.B) {
	for b.Loop() {
		pooltest.Check(b, squares(compute1D, 100))
	}
}
