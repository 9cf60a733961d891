package contend

import (
	"context"
	"fmt"
	"runtime"
	"strconv"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/bench/work"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/profile"
)

const nnpackFlags = pp.DisableDenormals

// ours runs the job on this library. ../README.md lists the variants that the name may have.
func ours(name nameParts, job Job, operators operators) (runner, error) {
	options := []pp.Option{pp.WithThreads(job.Threads)}
	for _, word := range name {
		if threads, err := strconv.Atoi(word); err == nil {
			options = append(options, pp.WithThreads(threads))
		}
		options = append(options, map[string]pp.Option{
			"go": pp.WithEngine(pp.EngineGo), "no-spin": pp.WithSpin(0),
			"handle": pp.WithDenormalsDisabled(), "concurrent": pp.WithDenormalsDisabled(), // to match the replays on a C pool
		}[word])
	}
	pool, err := pp.New(options...)
	if err != nil {
		return runner{}, err
	}
	if name.has("lend") && pool.Engine() != pp.EngineNative {
		check(pool.Close())
		return runner{}, fmt.Errorf("%w the native engine", ErrLacking)
	}
	if name.has("recorded") {
		profile.Start(pool) // it records for as long as the pool lives
	}
	processors := runtime.GOMAXPROCS(0)
	if name.has("spare") {
		runtime.GOMAXPROCS(job.Threads + 1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := runner{
		outer: func(n int, kernel func(int)) { pool.Compute1D(n, kernel) },
		fork:  func(left, right func()) { pool.Do(left, right) },
		close: func() {
			cancel()
			check(pool.Close())
			runtime.GOMAXPROCS(processors)
		},
	}
	view := pool
	if name.has("context") {
		view = pool.WithContext(ctx)
	}
	r.prepare = func(loops []work.Kernels) func() {
		calls := make([]func(), len(loops))
		for n := range loops {
			calls[n] = ourLoop(ctx, view, name, &loops[n], operators)
		}
		run := func() {
			for _, call := range calls {
				call()
			}
		}
		if name.has("section") {
			return func() { pool.Section(run) }
		}
		return run
	}
	if len(operators) == 0 && (name.has("handle") || name.has("concurrent") || name.has("lend")) {
		return withCKernels(r, view, name)
	}
	return r, nil
}

func ourLoop(ctx context.Context, pool *pp.Pool, name nameParts, k *work.Kernels, operators operators) func() {
	operator := operators[k]
	switch {
	case operator != nil && name.has("lend"):
		return func() { check(pool.Lend(operator)) }
	case operator != nil:
		handle := legacyabi.ConcurrentHandle(pool)
		return func() { operator(handle) }
	case name.has("legacy"):
		return func() { byLegacy(pool, k) }
	// This variant is only for replays. Its context can be cancelled, which costs For more than one
	// that cannot.
	case name.has("for"):
		dims := []pp.Dim{pp.Tiled(k.RangeI, k.TileI), pp.Tiled(k.RangeJ, k.TileJ)}
		kernel := func(t pp.Tile) error { //nolint:unparam // For asks for this signature
			work.Tile(&k.Loop, t.Start[0], t.Start[1], t.Size[0], t.Size[1])
			return nil
		}
		return func() { check(pool.For(ctx, dims, kernel, nnpackFlags)) }
	case k.Shape == work.Product && name.has("dynamic"):
		dims := []pp.Dim{pp.Dynamic(k.RangeI, 1)}
		kernel := func(t pp.Tile) error { //nolint:unparam // For asks for this signature
			k.Two(t.Start[0], t.Start[0]+t.Size[0])
			return nil
		}
		return func() { check(pool.For(context.Background(), dims, kernel)) }
	case name.has("split") && k.Shape == work.Items:
		kernel := func(_, start, end int) { k.Run(start, end) }
		return func() { pool.Split(k.RangeI, 1, kernel) }
	case name.has("split"): // for products
		grain := 1
		if k.Shape == work.Columns { // each row writes the outputs again, so parts must share no cache line
			grain = cpu.LineSize / 4
		}
		kernel := func(_, start, end int) { k.Two(start, end) }
		return func() { pool.Split(k.RangeI, grain, kernel) }
	}
	switch k.Shape {
	case work.Tiled1D:
		return func() { pool.Compute1DTiled(k.RangeI, k.TileI, k.Two, nnpackFlags) }
	case work.Plain2D:
		return func() { pool.Compute2D(k.RangeI, k.RangeJ, k.Two, nnpackFlags) }
	case work.Tiled2D:
		return func() { pool.Compute2DTiled(k.RangeI, k.RangeJ, k.TileI, k.TileJ, k.Four, nnpackFlags) }
	case work.Product, work.Columns:
		return func() { pool.Range(k.RangeI, k.Two) }
	case work.Convolution:
		return func() { pool.Compute2D(k.RangeI, k.RangeJ, k.Two) }
	}
	return func() { pool.Compute1D(k.RangeI, k.One) }
}

func byLegacy(pool *pp.Pool, k *work.Kernels) {
	l := &k.Loop
	switch k.Shape {
	case work.Empty:
		pp.LegacyCompute1D(pool, work.Nothing, l, k.RangeI)
	case work.Items:
		pp.LegacyCompute1D(pool, work.Item, l, k.RangeI)
	case work.Tiled1D:
		pp.LegacyCompute1DTiled(pool, work.Strip, l, k.RangeI, k.TileI, nnpackFlags)
	case work.Plain2D:
		pp.LegacyCompute2D(pool, work.Cell, l, k.RangeI, k.RangeJ, nnpackFlags)
	case work.Tiled2D:
		pp.LegacyCompute2DTiled(pool, work.Tile, l, k.RangeI, k.RangeJ, k.TileI, k.TileJ, nnpackFlags)
	}
}
