package pthreadpool

import "github.com/pthreadpool/pthreadpool/internal/pool"

// LegacyCreate is legacy_pthreadpool_create. Like it, it returns nil on error,
// and loops on nil run serially. Use [New] to learn the cause.
func LegacyCreate(threads int) *Pool {
	p, err := New(WithThreads(threads))
	if err != nil {
		return nil
	}
	return p
}

// LegacyGetThreadsCount is legacy_pthreadpool_get_threads_count: [Pool.Threads].
func LegacyGetThreadsCount(p *Pool) int { return p.Threads() }

// LegacyDestroy is legacy_pthreadpool_destroy: [Pool.Close] with no result.
func LegacyDestroy(p *Pool) { _ = p.Close() }

// LegacyCompute1D is legacy_pthreadpool_compute_1d: [Pool.Compute1D] with C's
// argument order, and a typed argument in place of void*.
//
// As caffe2 promises, Legacy loops on one pool take turns, and the end of one happens before the
// start of the next. A call takes no turn in two cases, where it could wait for ever: inside a
// kernel of the same pool, and when the loop that has the turn is waiting for this caller, as
// when two pools' kernels call each other.
func LegacyCompute1D[A any](p *Pool, function func(A, int), argument A, rangeI int, flags ...Flags) {
	defer p.takeTurn(function != nil).End()
	run(p, &loop1D[A]{function: function, argument: argument}, count1D(true, rangeI), flags)
}

// LegacyParallelize1D is legacy_pthreadpool_parallelize_1d: [LegacyCompute1D] with
// flags. It obeys the flags, which caffe2's function ignores.
func LegacyParallelize1D[A any](p *Pool, function func(A, int), argument A, rangeI int, flags Flags) {
	LegacyCompute1D(p, function, argument, rangeI, flags)
}

// LegacyCompute1DTiled is legacy_pthreadpool_compute_1d_tiled:
// [Pool.Compute1DTiled], taking turns as [LegacyCompute1D] does.
func LegacyCompute1DTiled[A any](p *Pool, function func(A, int, int), argument A, rangeI, tileI int, flags ...Flags) {
	defer p.takeTurn(function != nil).End()
	(&tiled1D[A]{function: function, argument: argument}).start(p, rangeI, tileI, flags)
}

// LegacyCompute2D is legacy_pthreadpool_compute_2d:
// [Pool.Compute2D], taking turns as [LegacyCompute1D] does.
func LegacyCompute2D[A any](p *Pool, function func(A, int, int), argument A, rangeI, rangeJ int, flags ...Flags) {
	defer p.takeTurn(function != nil).End()
	(&loop2D[A]{function: function, argument: argument}).start(p, rangeI, rangeJ, flags)
}

// LegacyCompute2DTiled is legacy_pthreadpool_compute_2d_tiled:
// [Pool.Compute2DTiled], taking turns as [LegacyCompute1D] does.
func LegacyCompute2DTiled[A any](p *Pool, function func(A, int, int, int, int), argument A,
	rangeI, rangeJ, tileI, tileJ int, flags ...Flags,
) {
	defer p.takeTurn(function != nil).End()
	(&tiled2D[A]{function: function, argument: argument}).start(p, rangeI, rangeJ, tileI, tileJ, flags)
}

// LegacyCompute3DTiled is legacy_pthreadpool_compute_3d_tiled:
// [Pool.Compute3DTiled], taking turns as [LegacyCompute1D] does.
func LegacyCompute3DTiled[A any](p *Pool, function func(A, int, int, int, int, int, int), argument A,
	rangeI, rangeJ, rangeK, tileI, tileJ, tileK int, flags ...Flags,
) {
	defer p.takeTurn(function != nil).End()
	(&tiled3D[A]{function: function, argument: argument}).start(p, rangeI, rangeJ, rangeK, tileI, tileJ, tileK, flags)
}

// LegacyCompute4DTiled is legacy_pthreadpool_compute_4d_tiled:
// [Pool.Compute4DTiled], taking turns as [LegacyCompute1D] does.
func LegacyCompute4DTiled[A any](p *Pool, function func(A, int, int, int, int, int, int, int, int), argument A,
	rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL int, flags ...Flags,
) {
	defer p.takeTurn(function != nil).End()
	(&tiled4D[A]{function: function, argument: argument}).
		start(p, rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL, flags)
}

func (p *Pool) takeTurn(hasFunction bool) pool.Turn {
	if !hasFunction {
		panic(errNilFunction)
	}
	return p.inner().TakeTurn()
}
