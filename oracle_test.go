//go:build linux && cgo

package pthreadpool_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// tilesInC returns the tiles that the C library's own function for this shape gives to a C kernel.
func tilesInC(t *testing.T, c *cpthreadpool.Pool, s shape, d dims) (boxes []box) {
	r, n, parameters := d.ranges, d.tiles, s.rank
	if s.tiled {
		parameters *= 2
	}
	calls := testc.Record(parameters, func(k cpthreadpool.CKernel) {
		switch {
		case !s.tiled && s.rank == 1:
			require.NoError(t, c.Compute1DC(r[0], k))
		case !s.tiled:
			require.NoError(t, c.Compute2DC(r[0], r[1], k))
		case s.rank == 1:
			require.NoError(t, c.Compute1DTiledC(r[0], n[0], k))
		case s.rank == 2:
			require.NoError(t, c.Compute2DTiledC(r[0], r[1], n[0], n[1], k))
		case s.rank == 3:
			require.NoError(t, c.Compute3DTiledC(r[0], r[1], r[2], n[0], n[1], n[2], k))
		default:
			require.NoError(t, c.Compute4DTiledC(r[0], r[1], r[2], r[3], n[0], n[1], n[2], n[3], k))
		}
	})
	for _, call := range calls {
		var b box
		for axis := range s.rank {
			b.start[axis], b.size[axis] = call[axis], 1
			if s.tiled {
				b.size[axis] = call[s.rank+axis]
			}
		}
		boxes = append(boxes, b)
	}
	return boxes
}

func TestTilesEqualThoseOfTheCLibrary(t *testing.T) {
	testenv.NeedNative(t)
	c, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	defer c.Destroy()
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		eachShape(t, func(t *testing.T, s shape) {
			random := rand.New(rand.NewPCG(7, uint64(s.rank)))
			for range 25 {
				var d dims
				for n := range s.rank {
					d.ranges[n], d.tiles[n] = random.IntN(40/s.rank), 1+random.IntN(6)
				}
				require.Equal(t, sorted(tilesInC(t, c, s, d)), sorted(s.record(pool, d)), "%v", d)
				require.Equal(t, tilesInC(t, nil, s, d), s.record(nil, d), "the serial order of %v", d)
			}
		})
	})
}
