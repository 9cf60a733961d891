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
	side       = 6    // the largest range of a dimension, in most loops
	maxCells   = 4096 // enough that some loops have blocks of many tiles
	maxThreads = 7
)

// caller runs one random loop at a time, and checks it. A cell is one point of the loop's four
// ranges, and a tile covers one or more cells.
type caller struct {
	t      *testing.T
	world  *world
	random *rand.Rand
	depth  int // how many loops this caller is nested in

	ranges      [4]int
	cells       [maxCells]atomic.Int32  // how many times each cell has run
	threadInUse [maxThreads]atomic.Bool // by Tile.Thread
	running     atomic.Int32
	threads     int     // the most tiles that may run at once
	spins       int     // iterations of an empty loop in each tile
	eventCell   int     // the cell whose tile calls event
	event       func()  // a panic, a cancellation, a nested loop or the like; may be nil
	inner       *caller // runs the loops nested inside this caller's tiles; nil at the greatest depth
}

func newCaller(t *testing.T, w *world, random *rand.Rand, depth int) *caller {
	c := &caller{t: t, world: w, random: random, depth: depth}
	if depth < 2 {
		c.inner = newCaller(t, w, rand.New(rand.NewPCG(random.Uint64(), 0)), depth+1)
	}
	return c
}

func (c *caller) oneIn(n int) bool { return c.random.IntN(n) == 0 }

// step does one random thing to a random pool. At depths above 0, it runs inside a kernel, which
// may belong to the same pool or to another.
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
		kept := m.kept.Load()
		if kept != nil && m.open.TryRLock() {
			c.cLoop(kept)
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

// burst runs some loops back to back. Nested callers run fewer, which bounds the total.
func (c *caller) burst(pool *pp.Pool) {
	for range 1 + c.random.IntN(40>>(4*c.depth)+1) {
		c.chooseLoop(pool.Threads())
		if c.inner != nil && c.oneIn(20>>(2*c.depth)) {
			c.event = c.inner.step
		} else if c.oneIn(200) {
			c.event = runtime.Gosched
		}
		// Loops from C are chosen here and not in c.loop, because failingLoop uses c.loop with
		// tiles that panic, and a panic cannot pass through C.
		if c.oneIn(8) {
			c.loopThroughHandle(pool)
		} else {
			c.loop(pool)
		}
		c.check(true)
	}
}

// chooseLoop picks the ranges of the next loop, the work in each tile, and the cell for an event.
func (c *caller) chooseLoop(threads int) {
	c.ranges, c.event, c.spins = [4]int{1, 1, 1, 1}, nil, []int{0, 0, 100, 1000}[c.random.IntN(4)]
	for n := range []int{1, 1, 2, 2, 2, 3, 4}[c.random.IntN(7)] {
		c.ranges[n] = 1 + c.random.IntN(side)
	}
	if c.oneIn(16) {
		c.ranges[0] *= 1 + c.random.IntN(max(maxCells>>c.random.IntN(5)/c.size(), 1))
	}
	c.threads, c.eventCell = threads, c.random.IntN(c.size())
}

func (c *caller) size() int { return c.ranges[0] * c.ranges[1] * c.ranges[2] * c.ranges[3] }

func (c *caller) row(i int) { c.rows(i, i+1) }

func (c *caller) rows(start, end int) {
	c.tile(start, 0, 0, 0, end-start, c.ranges[1], c.ranges[2], c.ranges[3])
}

func (c *caller) tile(i, j, k, l, sizeI, sizeJ, sizeK, sizeL int) {
	running := int(c.running.Add(1))
	if running > c.threads {
		c.t.Errorf("%d tiles run at once on %d threads", running, c.threads)
	}
	defer c.running.Add(-1)
	for range c.spins {
		continue
	}
	for n := range sizeI * sizeJ * sizeK * sizeL {
		cell := i + n%sizeI + c.ranges[0]*(j+n/sizeI%sizeJ+c.ranges[1]*(k+n/sizeI/sizeJ%sizeK+c.ranges[2]*(l+n/sizeI/sizeJ/sizeK)))
		if c.cells[cell].Add(1) == 1 && cell == c.eventCell && c.event != nil {
			c.event()
		}
	}
}

// loop runs the chosen loop with a random one of the Go loop functions.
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
		err := c.runFor(context.Background(), pool, nil)
		if err != nil && !errors.Is(err, context.Canceled) {
			c.t.Error(err)
		}
	}
}

// split runs the chosen loop with Pool.Split. Each part's number may occur only once in the loop,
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

// loopThroughHandle starts the chosen loop from C, through legacyabi's Handle or ConcurrentHandle.
func (c *caller) loopThroughHandle(pool *pp.Pool) {
	if c.oneIn(2) {
		legacyLoopFromC(pool, c.ranges[0], c.row)
	} else {
		concurrentLoopFromC(pool, c.ranges[0], c.row)
	}
}

// runFor runs the chosen loop with Pool.For. Every tile returns result.
func (c *caller) runFor(ctx context.Context, pool *pp.Pool, result error) error {
	r := c.ranges
	return pool.For(ctx, []pp.Dim{pp.Dynamic(r[0], 1), pp.Untiled(r[1]), pp.Dynamic(r[2], 2), pp.Tiled(r[3], 2)}, func(t pp.Tile) error {
		if t.Thread >= c.threads || c.threadInUse[t.Thread].Swap(true) {
			c.t.Errorf("Tile.Thread %d of %d is not free", t.Thread, c.threads)
		}
		defer c.threadInUse[t.Thread].Store(false)
		c.tile(t.Start[0], t.Start[1], t.Start[2], t.Start[3], t.Size[0], t.Size[1], t.Size[2], t.Size[3])
		return result
	})
}

// cLoop runs a loop on the C library's own scheduler. Its tiles have no event, because the C
// library holds the pool's mutex during the loop, and a nested loop could deadlock.
func (c *caller) cLoop(pool *cpthreadpool.Pool) {
	c.chooseLoop(maxThreads)
	report(c.t, pool.Parallelize1D(c.ranges[0], c.row, cpthreadpool.YieldWorkers))
	c.check(true)
}

// failingLoop runs a loop that is stopped by a panic, an error, a cancellation or runtime.Goexit.
func (c *caller) failingLoop(pool *pp.Pool) {
	c.chooseLoop(pool.Threads())
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var err error
	switch c.random.IntN(5) {
	case 0:
		c.event = func() { panic(io.EOF) }
		err = testenv.PanicOf(func() { c.loop(pool) })
	case 1:
		err = c.runFor(ctx, pool, io.EOF)
	case 2:
		c.event = cancel
		err = c.runFor(ctx, pool, nil)
		if err == nil || errors.Is(err, context.Canceled) { // nil if the cancellation came too late to stop a tile
			c.check(err == nil)
			return
		}
	case 3:
		c.cancelledLoop(ctx, cancel, pool)
		return
	default:
		c.event, err = runtime.Goexit, io.EOF
		var exiting sync.WaitGroup
		exiting.Go(func() {
			if testenv.PanicOf(func() { _ = c.runFor(ctx, pool, nil) }) == nil {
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

// cancelledLoop runs a loop on a view, and cancels the view's context, either from a tile or from
// another goroutine. The cancellation may come during the loop, or while it waits for a turn or a
// loan.
func (c *caller) cancelledLoop(ctx context.Context, cancel func(), pool *pp.Pool) {
	view := pool.WithContext(ctx)
	if c.oneIn(2) {
		c.event = cancel
	} else {
		go cancel()
	}
	switch c.random.IntN(8) {
	case 0:
		_ = view.Lend(func(unsafe.Pointer) { c.loop(view) }) // c.lend is what checks the errors of Lend
		c.check(false)
		return
	case 1, 2:
		c.loopThroughHandle(view)
	default:
		c.loop(view)
	}
	c.check(ctx.Err() == nil)
}

// check fails the test if a cell ran twice or, when the loop should be complete, not at all. It
// also resets the counts. If a tile runs after that, the next check fails.
func (c *caller) check(complete bool) {
	c.world.loops.Add(1)
	if c.running.Load() != 0 {
		c.t.Error("a tile runs after its loop")
	}
	for cell := range c.size() {
		count := c.cells[cell].Swap(0)
		if count > 1 || complete && count == 0 {
			c.t.Errorf("cell %d of %v ran %d times", cell, c.ranges, count)
		}
	}
}
