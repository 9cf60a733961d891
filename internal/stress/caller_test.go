package stress

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

const side = 6 // the most that a range can be, so that four of them fit cells

// caller issues one loop at a time, and checks it.
type caller struct {
	t      *testing.T
	world  *world
	random *rand.Rand
	depth  int

	ranges  [4]int
	cells   [side * side * side * side]atomic.Int32
	running atomic.Int32
	work    int    // spins in each tile
	special int    // the cell whose tile also does event
	event   func() // nil for none
	inner   *caller
}

func newCaller(t *testing.T, w *world, random *rand.Rand, depth int) *caller {
	c := &caller{t: t, world: w, random: random, depth: depth}
	if depth < 2 {
		c.inner = newCaller(t, w, rand.New(rand.NewPCG(random.Uint64(), 0)), depth+1)
	}
	return c
}

func (c *caller) oneIn(n int) bool { return c.random.IntN(n) == 0 }

func (c *caller) step() {
	n := c.random.IntN(len(c.world.pools))
	pool := c.world.pools[n].Load()
	switch {
	case c.oneIn(400):
		c.world.replace(c.t, n, c.random)
	case c.oneIn(100):
		if err := pool.SetActiveThreads(c.random.IntN(pool.Threads()+1) * c.random.IntN(2)); err != nil {
			c.t.Error(err)
		}
	case c.oneIn(100):
		_ = pool.Lend(func(handle unsafe.Pointer) { c.cLoop(handle, pool) }) // fails in kernels and on closed pools
	case c.oneIn(20):
		c.failingLoop(pool)
	case c.oneIn(10):
		pool.Section(func() { c.burst(pool) })
	default:
		c.burst(pool)
	}
}

func (c *caller) burst(pool *pp.Pool) {
	for range 1 + c.random.IntN(40>>(4*c.depth)+1) {
		c.plan()
		if c.inner != nil && c.oneIn(20) {
			c.event = c.inner.step
		} else if c.oneIn(200) {
			c.event = runtime.Gosched
		}
		c.loop(pool)
		c.check(true)
	}
}

func (c *caller) plan() {
	c.ranges, c.event, c.work = [4]int{1, 1, 1, 1}, nil, []int{0, 0, 100, 1000}[c.random.IntN(4)]
	for n := range []int{1, 1, 2, 2, 2, 3, 4}[c.random.IntN(7)] {
		c.ranges[n] = 1 + c.random.IntN(side)
	}
	c.special = c.random.IntN(c.size())
}

func (c *caller) size() int { return c.ranges[0] * c.ranges[1] * c.ranges[2] * c.ranges[3] }

func (c *caller) tile(i, j, k, l, sizeI, sizeJ, sizeK, sizeL int) {
	c.running.Add(1)
	defer c.running.Add(-1)
	for range c.work {
		continue
	}
	for n := range sizeI * sizeJ * sizeK * sizeL {
		cell := i + n%sizeI + c.ranges[0]*(j+n/sizeI%sizeJ+c.ranges[1]*(k+n/sizeI/sizeJ%sizeK+c.ranges[2]*(l+n/sizeI/sizeJ/sizeK)))
		if c.cells[cell].Add(1) == 1 && cell == c.special && c.event != nil {
			c.event()
		}
	}
}

func (c *caller) loop(pool *pp.Pool) {
	r, flags := c.ranges, pp.Flags(c.random.IntN(2))
	if c.oneIn(500) {
		flags |= pp.YieldWorkers
	}
	t := func() int { return 1 + c.random.IntN(2) }
	switch c.random.IntN(7) {
	case 0:
		pool.Compute1D(r[0], func(i int) { c.tile(i, 0, 0, 0, 1, r[1], r[2], r[3]) }, flags)
	case 1:
		pp.LegacyCompute1DTiled(pool, func(c *caller, i, a int) { c.tile(i, 0, 0, 0, a, r[1], r[2], r[3]) }, c, r[0], t(), flags)
	case 2:
		pp.LegacyCompute2D(pool, func(c *caller, i, j int) { c.tile(i, j, 0, 0, 1, 1, r[2], r[3]) }, c, r[0], r[1], flags)
	case 3:
		pool.Compute2DTiled(r[0], r[1], t(), t(), func(i, j, a, b int) { c.tile(i, j, 0, 0, a, b, r[2], r[3]) }, flags)
	case 4:
		pool.Compute3DTiled(r[0], r[1], r[2], t(), t(), t(), func(i, j, k, a, b, d int) { c.tile(i, j, k, 0, a, b, d, r[3]) }, flags)
	case 5:
		pp.LegacyCompute4DTiled(pool, (*caller).tile, c, r[0], r[1], r[2], r[3], t(), t(), t(), t(), flags)
	default:
		if err := c.general(context.Background(), pool, nil); err != nil {
			c.t.Error(err)
		}
	}
}

func (c *caller) general(ctx context.Context, pool *pp.Pool, result error) error {
	r := c.ranges
	return pool.For(ctx, []pp.Dim{pp.Dynamic(r[0], 1), pp.Untiled(r[1]), pp.Dynamic(r[2], 2), pp.Tiled(r[3], 2)}, func(t pp.Tile) error {
		c.tile(t.Start[0], t.Start[1], t.Start[2], t.Start[3], t.Size[0], t.Size[1], t.Size[2], t.Size[3])
		return result
	})
}

func (c *caller) cLoop(handle unsafe.Pointer, pool *pp.Pool) {
	c.plan()
	r := c.ranges
	err := cpthreadpool.FromHandle(handle).Parallelize1D(r[0], func(i int) { c.tile(i, 0, 0, 0, 1, r[1], r[2], r[3]) }, cpthreadpool.YieldWorkers)
	if err != nil {
		c.t.Error(err)
	}
	c.check(true)
	c.plan()
	c.loop(pool)
	c.check(true)
}

func (c *caller) failingLoop(pool *pp.Pool) {
	c.plan()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var err error
	switch c.random.IntN(4) {
	case 0:
		c.event = func() { panic(io.EOF) }
		err = testenv.PanicOf(func() { c.loop(pool) })
	case 1:
		err = c.general(ctx, pool, io.EOF)
	case 2:
		c.event = cancel
		if err = c.general(ctx, pool, nil); err == nil || errors.Is(err, context.Canceled) { // it may come too late
			c.check(err == nil)
			return
		}
	default:
		c.event, err = runtime.Goexit, io.EOF
		var exiting sync.WaitGroup
		exiting.Go(func() {
			if testenv.PanicOf(func() { _ = c.general(ctx, pool, nil) }) == nil {
				c.t.Error("a loop returned after Goexit")
			}
		})
		exiting.Wait()
	}
	if !errors.Is(err, io.EOF) {
		c.t.Errorf("the loop ended with %v", err)
	}
	c.check(false)
}

// check clears the cells. A tile that ran late spoils the next check.
func (c *caller) check(complete bool) {
	c.world.loops.Add(1)
	if c.running.Load() != 0 {
		c.t.Error("a tile runs after its loop")
	}
	for cell := range c.size() {
		if count := c.cells[cell].Swap(0); count > 1 || complete && count == 0 {
			c.t.Errorf("cell %d of %v ran %d times", cell, c.ranges, count)
		}
	}
}
