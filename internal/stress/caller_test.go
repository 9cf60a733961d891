package stress

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

const (
	side       = 6    // bounds the ranges of most loops
	maxCells   = 4096 // enough for blocks of many tiles
	maxThreads = 7
)

// caller issues one loop at a time, and checks it.
type caller struct {
	t      *testing.T
	world  *world
	random *rand.Rand
	depth  int

	ranges  [4]int
	cells   [maxCells]atomic.Int32
	places  [maxThreads]atomic.Bool // the values of Tile.Thread in use
	running atomic.Int32
	threads int    // the most tiles that may run at once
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

// step does one thing to any pool. At depths above 0 it runs in a kernel, of that pool or another.
func (c *caller) step() {
	n := c.random.IntN(len(c.world.members))
	m := c.world.members[n].Load()
	pool := m.pool
	if c.oneIn(4) {
		pool = pool.WithLimit(c.random.IntN(4))
	}
	if c.oneIn(4) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		pool = pool.WithContext(ctx)
	}
	switch {
	case c.oneIn(200):
		c.world.replace(c.t, n, c.random)
	case c.oneIn(100):
		report(c.t, m.pool.SetActiveThreads(c.random.IntN(m.pool.Threads()+1)*c.random.IntN(2)))
	case c.oneIn(30):
		c.lend(m, pool)
	case c.depth == 0 && c.oneIn(100):
		if handle := m.kept.Load(); handle != nil && m.open.TryRLock() {
			c.cLoop(handle)
			m.open.RUnlock()
		}
	case c.oneIn(20):
		c.failingLoop(pool)
	case c.oneIn(10):
		pool.Section(func() { c.burst(pool) })
	default:
		c.burst(pool)
	}
}

func (c *caller) lend(m *member, pool *pp.Pool) {
	err := pool.Lend(func(handle unsafe.Pointer) {
		lent := cpthreadpool.FromHandle(handle)
		m.kept.Store(lent)
		c.cLoop(lent)
		c.burst(pool)
	})
	switch {
	case err == nil:
		c.world.loans.Add(1)
	case pool.Engine() == pp.EngineGo && errors.Is(err, errors.ErrUnsupported):
	case m.retired.Load() && strings.Contains(err.Error(), "closed"):
	case c.depth > 0 && strings.Contains(err.Error(), "would wait for"):
	default:
		c.t.Error(err)
	}
}

func (c *caller) burst(pool *pp.Pool) {
	for range 1 + c.random.IntN(40>>(4*c.depth)+1) {
		c.plan(pool.Threads())
		if c.inner != nil && c.oneIn(20>>(2*c.depth)) {
			c.event = c.inner.step
		} else if c.oneIn(200) {
			c.event = runtime.Gosched
		}
		if c.oneIn(8) { // not in loop, since C cannot pass a panic on
			c.loopThroughHandle(pool)
		} else {
			c.loop(pool)
		}
		c.check(true)
	}
}

func (c *caller) plan(threads int) {
	c.ranges, c.event, c.work = [4]int{1, 1, 1, 1}, nil, []int{0, 0, 100, 1000}[c.random.IntN(4)]
	for n := range []int{1, 1, 2, 2, 2, 3, 4}[c.random.IntN(7)] {
		c.ranges[n] = 1 + c.random.IntN(side)
	}
	if c.oneIn(16) {
		c.ranges[0] *= 1 + c.random.IntN(max(maxCells>>c.random.IntN(5)/c.size(), 1))
	}
	c.threads, c.special = threads, c.random.IntN(c.size())
}

func (c *caller) size() int { return c.ranges[0] * c.ranges[1] * c.ranges[2] * c.ranges[3] }

func (c *caller) row(i int) { c.rows(i, i+1) }

func (c *caller) rows(start, end int) {
	c.tile(start, 0, 0, 0, end-start, c.ranges[1], c.ranges[2], c.ranges[3])
}

func (c *caller) tile(i, j, k, l, sizeI, sizeJ, sizeK, sizeL int) {
	if running := int(c.running.Add(1)); running > c.threads {
		c.t.Errorf("%d tiles run at once on %d threads", running, c.threads)
	}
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
	switch c.random.IntN(11) {
	case 0:
		pool.Compute1D(r[0], c.row, flags)
	case 1:
		pp.LegacyCompute1DTiled(pool, func(c *caller, i, a int) { c.rows(i, i+a) }, c, r[0], t(), flags)
	case 2:
		pp.LegacyCompute2D(pool, func(c *caller, i, j int) { c.tile(i, j, 0, 0, 1, 1, r[2], r[3]) }, c, r[0], r[1], flags)
	case 3:
		pool.Compute2DTiled(r[0], r[1], t(), t(), func(i, j, a, b int) { c.tile(i, j, 0, 0, a, b, r[2], r[3]) }, flags)
	case 4:
		pool.Compute3DTiled(r[0], r[1], r[2], t(), t(), t(), func(i, j, k, a, b, d int) { c.tile(i, j, k, 0, a, b, d, r[3]) }, flags)
	case 5:
		pp.LegacyCompute4DTiled(pool, (*caller).tile, c, r[0], r[1], r[2], r[3], t(), t(), t(), t(), flags)
	case 6:
		pool.Range(r[0], c.rows, flags)
	case 7:
		tasks := make([]func(), r[0])
		for i := range tasks {
			tasks[i] = func() { c.row(i) }
		}
		pool.Do(tasks...)
	case 8:
		pp.LegacyRun(pool, func(each, thread, i int) {
			if thread != i/each {
				c.t.Errorf("item %d of %d went to thread %d", i, r[0], thread)
			}
			c.row(i)
		}, (r[0]-1)/c.threads+1, r[0], flags)
	case 9:
		c.split(pool, flags)
	default:
		if err := c.general(context.Background(), pool, nil); err != nil && !errors.Is(err, context.Canceled) {
			c.t.Error(err)
		}
	}
}

// split runs the planned loop with Pool.Split. Each part's number may occur only once in the loop,
// which also means that no two running parts share one.
func (c *caller) split(pool *pp.Pool, flags pp.Flags) {
	var used [maxThreads]atomic.Bool
	grain := 1 + c.random.IntN(3)
	pool.Split(c.ranges[0], grain, func(part, start, end int) {
		if part >= c.threads || used[part].Swap(true) {
			c.t.Errorf("part number %d, on %d threads, is too high or was used twice", part, c.threads)
		}
		if start >= end || start%grain != 0 {
			c.t.Errorf("part %d is %d to %d, with a grain of %d", part, start, end, grain)
		}
		c.rows(start, end)
	}, flags)
}

// loopThroughHandle starts the planned loop from C, through legacyabi's Handle or ConcurrentHandle.
func (c *caller) loopThroughHandle(pool *pp.Pool) {
	if c.oneIn(2) {
		legacyLoopFromC(pool, c.ranges[0], c.row)
	} else {
		concurrentLoopFromC(pool, c.ranges[0], c.row)
	}
}

func (c *caller) general(ctx context.Context, pool *pp.Pool, result error) error {
	r := c.ranges
	return pool.For(ctx, []pp.Dim{pp.Dynamic(r[0], 1), pp.Untiled(r[1]), pp.Dynamic(r[2], 2), pp.Tiled(r[3], 2)}, func(t pp.Tile) error {
		if t.Thread >= c.threads || c.places[t.Thread].Swap(true) {
			c.t.Errorf("Tile.Thread %d of %d is not free", t.Thread, c.threads)
		}
		defer c.places[t.Thread].Store(false)
		c.tile(t.Start[0], t.Start[1], t.Start[2], t.Start[3], t.Size[0], t.Size[1], t.Size[2], t.Size[3])
		return result
	})
}

// cLoop runs on the C library's own scheduler. Its tiles do nothing more, since that holds a mutex.
func (c *caller) cLoop(pool *cpthreadpool.Pool) {
	c.plan(maxThreads)
	report(c.t, pool.Parallelize1D(c.ranges[0], c.row, cpthreadpool.YieldWorkers))
	c.check(true)
}

func (c *caller) failingLoop(pool *pp.Pool) {
	c.plan(pool.Threads())
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var err error
	switch c.random.IntN(5) {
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
	case 3:
		c.endingView(ctx, cancel, pool)
		return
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

// endingView ends a view's context from a tile or from outside, during a loop or a wait.
func (c *caller) endingView(ctx context.Context, cancel func(), pool *pp.Pool) {
	view := pool.WithContext(ctx)
	if c.oneIn(2) {
		c.event = cancel
	} else {
		go cancel()
	}
	switch c.random.IntN(8) {
	case 0:
		_ = view.Lend(func(unsafe.Pointer) { c.loop(view) }) // lend checks the errors
		c.check(false)
		return
	case 1, 2:
		c.loopThroughHandle(view)
	default:
		c.loop(view)
	}
	c.check(ctx.Err() == nil)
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
